#include "tool/lsp/Connection.h"
#include "tool/support/Child.h"
#include "tool/support/Files.h"
#include "tool/support/Sources.h"
#include "tool/support/Text.h"
#include "gtest/gtest.h"
#include <csignal>
#include <random>
#include <unistd.h>

using namespace cohort::tool;
using namespace llvm;

TEST(SourceFile, CountsLinesAndColumnsAsClangDoes) {
  SourceFile File("\xEF\xBB\xBFint a;\r\nb\rc\n");
  EXPECT_EQ(File.line(1), "int a;");
  EXPECT_EQ(File.line(3), "c");
  EXPECT_EQ(File.lineEnd(), "\r\n");
  EXPECT_EQ(File.tokenAt({"", 1, 8}), "a");
  EXPECT_EQ(File.offsetOf({"", 1, 1}), 3U);
  EXPECT_EQ(File.offsetOf({"", 2, 3}), std::nullopt);
  EXPECT_EQ(File.offsetOf({"", 9, 1}), std::nullopt);
}

TEST(Text, KeepsControlCharactersOffTheTerminal) {
  EXPECT_EQ(printable("\x1b[2J\xC3\xA9\xE9\n"), "<1B>[2J\xC3\xA9<E9><0A>");
}

TEST(Text, DigestIsFrozen) {
  EXPECT_EQ(digest(""), "99aa06d3014798d86001c324468d497f");
}

TEST(Files, RelativePathsRespectWholeNames) {
  EXPECT_EQ(relativePath("/none/ab/c.cu", "/none/a"), "../ab/c.cu");
  EXPECT_EQ(relativePath("/none/a/c.cu", "/"), "none/a/c.cu");
}

TEST(Children, ADeathCostsOneJob) {
  std::vector<std::string> Results(3);
  runInChildren(
      3, {2, 0},
      [](size_t I) {
        if (I == 1)
          std::raise(SIGKILL);
        return std::string(1 << 20, static_cast<char>('a' + I));
      },
      [&](size_t I, Expected<std::string> Bytes) {
        Results[I] = Bytes ? *Bytes : toString(Bytes.takeError());
      });
  EXPECT_EQ(Results[0], std::string(1 << 20, 'a'));
  EXPECT_NE(Results[1].find("killed"), std::string::npos);
  EXPECT_EQ(Results[2], std::string(1 << 20, 'c'));
}

TEST(Children, AHangEnds) {
  auto Worker =
      cantFail(Child::start([] { return std::to_string(pause()); }, 0.01));
  EXPECT_EQ(toString(Worker->finish().takeError()),
            "timed out after 0.01 s (see --timeout)");
}

TEST(Frames, AreReadHoweverTheBytesAreSplit) {
  StringRef Stream = "Content-Length: 4\r\n\r\n\r\n\r\n"
                     "noise\r\n\r\nContent-Length: -1\r\n\r\n"
                     "Content-Type: x\r\ncontent-length:2\r\n\r\n{}";
  std::mt19937 Random(1);
  for (int Round = 0; Round < 100; ++Round) {
    lsp::FrameReader Reader;
    std::vector<std::string> Bodies;
    for (StringRef Rest = Stream; !Rest.empty();) {
      size_t Size = Random() % 20;
      Reader.append(Rest.take_front(Size));
      Rest = Rest.substr(Size);
      while (std::optional<std::string> Body = Reader.next())
        Bodies.push_back(*Body);
    }
    EXPECT_EQ(Bodies, (std::vector<std::string>{"\r\n\r\n", "{}"}));
  }
}
