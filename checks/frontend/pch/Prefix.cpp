#include "checks/frontend/pch/Prefix.h"
#include "checks/frontend/pch/Directives.h"
#include "checks/model/LineEnds.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cohort {

/// This limits only how much is precompiled. The file itself reads the rest.
static constexpr unsigned MaxDepth = 8;

bool Prefix::Step::isRedundant(ArrayRef<MovedHeader> Moved) const {
  static constexpr std::array<StringLiteral, 10> InPrelude = {
      "<cuda_runtime.h>", "<math.h>", "<stdint.h>", "<stdio.h>", "<stdlib.h>",
      "<string.h>",       "<time.h>", "<cmath>",    "<cstdlib>", "<utility>"};
  return is_contained(InPrelude, Header) ||
         any_of(Moved,
                [&](const MovedHeader &Each) { return Each.Name == Header; });
}

/// Empty if only the system's folders can have it.
std::string Prefix::findUserHeader(StringRef Header, StringRef Includer) {
  StringRef Name = withoutQuotes(Header);
  if (sys::path::is_absolute(Name))
    return {};
  SmallVector<StringRef> Folders;
  auto AddFolders = [&](StringRef Flag) {
    for (StringRef Arg : Compile.Arguments)
      if (Arg.consume_front(Flag))
        Folders.push_back(Arg);
  };
  if (Header.front() == '"') {
    Folders.push_back(sys::path::parent_path(Includer));
    AddFolders("-iquote");
  }
  AddFolders("-I");
  for (StringRef Folder : Folders) {
    std::string Path = (Folder + "/" + Name).str();
    if (auto Stat = Disk.status(Path); Stat && Stat->isRegularFile())
      return tidyPath(Path);
  }
  return {};
}

void Prefix::addFile(const std::string &Path) {
  auto Buffer = Disk.getBufferForFile(Path);
  if (!Buffer || Files.size() == MaxDepth ||
      any_of(Files, [&](const Overlay &Open) { return Open.File == Path; }))
    return;
  StringRef Text = (*Buffer)->getBuffer();
  std::string Lines = withLineFeeds(Text);
  FileStart Start = scanFileStart(Lines);
  // The command may define the guard, or force in a header that does.
  if (!Start.Guard.empty() && any_of(Compile.Arguments, [&](StringRef Arg) {
        return Arg.starts_with("-D") && Arg.contains(Start.Guard);
      }))
    return;
  bool IsFirst = none_of(Compile.Arguments, [](StringRef Arg) {
    return Arg.starts_with("-include");
  });

  unsigned Depth = Files.size();
  Files.push_back({Path, Text.str()});
  for (const Directive &D : Start.Directives) {
    StringRef Header = D.header();
    Step Next{Depth, D.Begin, D.End, "", Header.str()};
    std::string Found = Header.empty() ? "" : findUserHeader(Header, Path);
    if (StringRef(Found).find_first_of("\"\n") != StringRef::npos)
      return;
    Next.IsUserHeader = !Found.empty();
    if (Next.IsUserHeader)
      Next.Header = '"' + Found + '"';
    Next.Text =
        formatv("#{0} {1}\n", D.Name, Header.empty() ? D.Rest : Next.Header);
    if (std::exchange(IsFirst, false) && !Found.empty())
      addFile(Found);
    Steps.push_back(std::move(Next));
  }
}

static void blank(const Prefix::Step &Taken, std::string &Text) {
  for (size_t At = Taken.Begin; At < Taken.End; ++At)
    if (Text[At] != '\n' && Text[At] != '\r')
      Text[At] = ' ';
}

std::vector<PrefixLayer> prefixLayers(const LowerJob &Job,
                                      ArrayRef<SharedLayer> Plan,
                                      std::vector<std::string> &AbsentPaths) {
  using Step = Prefix::Step;
  if (Plan.empty() || Job.PchDirectory.empty())
    return {};
  Prefix Start(Job);
  append_range(AbsentPaths, Start.absentPaths());
  std::vector<SharedLayer> Wanted = Plan;
  // The libraries get a layer of their own, so that an edit to one of the
  // user's headers does not rebuild them.
  if (Wanted.front().Directives == SharedLayer::AllDirectives) {
    auto Own = find_if(Start.Steps, std::mem_fn(&Step::IsUserHeader));
    Wanted.insert(Wanted.begin(),
                  {static_cast<unsigned>(Own - Start.Steps.begin())});
  }
  std::vector<PrefixLayer> Layers;
  std::vector<const Step *> Taken;
  std::vector<MovedHeader> Moved;
  size_t Begin = 0;
  for (const SharedLayer &Next : Wanted) {
    if (!Next.Moved.empty()) {
      std::string Text;
      for (const MovedHeader &Header : Next.Moved)
        Text += "#include " + Header.Name + "\n";
      Layers.push_back({Text, "moved\n" + Text, Start.Files, {}, Next.Moved});
      append_range(Moved, Next.Moved);
      continue;
    }
    size_t End = std::min<size_t>(Next.Directives, Start.Steps.size());
    while (End > Begin && Start.Steps[End - 1].Header.empty())
      --End;
    if (End <= Begin)
      continue;

    // A deeper step is read anyway, when the header that holds it is included.
    unsigned Depth = Start.Steps[End - 1].Depth;
    PrefixLayer &Layer = Layers.emplace_back();
    for (const Step &Own : ArrayRef(Start.Steps).slice(Begin, End - Begin)) {
      if (Own.Depth != Depth)
        continue;
      if (Own.isRedundant(Moved)) {
        if (Layer.Text.empty())
          Layer.Preceding.emplace_back(withoutQuotes(Own.Header));
        continue;
      }
      Layer.Text += Own.Text;
      blank(Own, Start.Files[Depth].Text);
      Taken.push_back(&Own);
    }
    Begin = End;
    if (Layer.Text.empty()) {
      Layers.pop_back();
      continue;
    }
    Layer.Key = Layer.Text;
    for (const Step *Earlier : Taken)
      if (Earlier->Depth > Depth)
        Layer.Key += Start.Files[Earlier->Depth].File + Earlier->Text;
    Layer.Blanked = Start.Files;
    for (const Overlay &Open : ArrayRef(Start.Files).take_front(Depth + 1))
      Layer.OpenFiles.push_back(Open.File);
  }
  return Layers;
}

} // namespace cohort
