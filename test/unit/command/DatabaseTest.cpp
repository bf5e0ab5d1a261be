#include "tool/command/Database.h"
#include "test/unit/command/Scratch.h"
#include "tool/command/Words.h"

using namespace cohort;
using testing::HasSubstr;

static auto parse(llvm::StringRef Text) {
  return parseDatabase(Text, "/p/build/compile_commands.json");
}

TEST(Database, ReadsCommandsAndArguments) {
  std::vector<CompileCommand> Commands = valueOf(parse(R"([
    {"directory": "/p/build", "file": "../a b.cu", "command": "nvcc '../a b.cu'"},
    {"directory": ".", "file": "/p/./c.cu", "arguments": ["nvcc", "c d"]}])"));
  ASSERT_EQ(Commands.size(), 2U);
  EXPECT_EQ(Commands[0].File, "/p/a b.cu");
  EXPECT_EQ(Commands[0].Arguments, (Words{"nvcc", "../a b.cu"}));
  EXPECT_EQ(Commands[1].Directory, "/p/build");
  EXPECT_EQ(Commands[1].File, "/p/c.cu");
  EXPECT_EQ(Commands[1].Arguments, (Words{"nvcc", "c d"}));
}

TEST(Database, KeepsTheBytesOfPaths) {
  for (const std::string Name : {"caf\xC3\xA9.cu", "caf\xE9.cu"}) {
    std::vector<CompileCommand> Commands =
        valueOf(parse("\xEF\xBB\xBF"
                      R"([{"directory": "/p", "command": "nvcc", "file": ")" +
                      Name + "\"}]"));
    ASSERT_EQ(Commands.size(), 1U);
    EXPECT_EQ(Commands[0].File, "/p/" + Name);
  }
}

TEST(Database, NamesWhatIsWrong) {
  EXPECT_THAT(errorOf(parse(" \n")),
              HasSubstr("compile_commands.json' is empty"));
  EXPECT_THAT(errorOf(parse("[]")), HasSubstr("lists no commands"));
  EXPECT_THAT(errorOf(parse("[{")), HasSubstr("invalid JSON"));
  EXPECT_THAT(errorOf(parse("{}")), HasSubstr("must be a JSON array"));
  EXPECT_THAT(errorOf(parse("[1]")), HasSubstr("entry 1 is not an object"));
  EXPECT_THAT(errorOf(parse(R"([{"directory": "/"}])")),
              HasSubstr("has no \"file\""));
  EXPECT_THAT(errorOf(parse(R"([{"directory": "/", "file": "a.cu"}])")),
              HasSubstr("has no \"command\""));
  EXPECT_THAT(errorOf(parse(std::string(100000, '['))),
              HasSubstr("nest too deeply"));
  EXPECT_THAT(errorOf(readDatabase(Scratch().Root)), HasSubstr("No such file"));
}

TEST(Database, TellsCudaFiles) {
  auto IsCuda = [](const char *File, llvm::StringRef Line) {
    return isCuda({File, "/", splitCommand(Line)});
  };
  EXPECT_TRUE(IsCuda("/a.cu", "nvcc -c a.cu"));
  EXPECT_TRUE(IsCuda("/a.cpp", "nvcc -x cu -c a.cpp"));
  EXPECT_TRUE(IsCuda("/a.cc", "clang++ -xcuda -c a.cc"));
  EXPECT_FALSE(IsCuda("/a.cpp", "nvcc -c a.cpp"));
  EXPECT_FALSE(IsCuda("/a.cu", "clang++ -x hip -c a.cu"));
  EXPECT_FALSE(IsCuda("/a.cu", "gcc -E -x c++ a.cu"));
}
