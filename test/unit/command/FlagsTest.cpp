#include "tool/command/Flags.h"
#include "test/unit/command/Scratch.h"
#include "tool/command/Words.h"
#include "llvm/ADT/StringExtras.h"
#include <random>

using namespace cohort;
using testing::HasSubstr;

static Flags nvcc(llvm::StringRef Line) {
  return translateFlags(splitCommand(Line), Driver::Nvcc);
}

static std::string arguments(llvm::StringRef Line,
                             Driver Style = Driver::Nvcc) {
  return llvm::join(translateFlags(splitCommand(Line), Style).Arguments, "|");
}

TEST(SplitCommand, FollowsTheShell) {
  EXPECT_EQ(splitCommand(R"(a  'b "c' "d\"e\f" g\ h "" -DS=\"x\")"),
            (Words{"a", "b \"c", "d\"e\\f", "g h", "", "-DS=\"x\""}));
  EXPECT_EQ(splitCommand("a \\\n b\r\n"), (Words{"a", "b"}));
}

TEST(TranslateFlags, TakesEachSpellingOfAValue) {
  EXPECT_EQ(arguments("-DA -D B=1 --define-macro=C --define-macro D -UE"),
            "-DA|-DB=1|-DC|-DD|-UE");
  EXPECT_EQ(arguments("-Ia -I b -I=c --include-path d -isystem=e -isystem f"),
            "-Ia|-Ib|-Ic|-Id|-isysteme|-isystemf");
  EXPECT_EQ(arguments("-std=c++17 --std c++20 -std=c11 --pre-include a.h"),
            "-std=c++17|-std=c++20|-includea.h");
}

TEST(TranslateFlags, CommasSeparateValuesForNvccOnly) {
  EXPECT_EQ(arguments("-DA=1,B -Ia,b"), "-DA=1|-DB|-Ia|-Ib");
  EXPECT_EQ(arguments(R"('-DA=1\,2' '-DS="a,b"')"), R"(-DA=1,2|-DS="a,b")");
  EXPECT_EQ(arguments("-DA=1,B", Driver::Clang), "-DA=1,B");
}

TEST(TranslateFlags, LooksIntoHostFlags) {
  EXPECT_EQ(arguments("-Xcompiler=-fPIC,-DA -Xcompiler '-Wall -I x'"),
            "-DA|-Ix");
  EXPECT_EQ(arguments("-Xcompiler -include -Xcompiler a.h"), "-includea.h");
  EXPECT_EQ(arguments("--compiler-options '\"-fopenmp -O2\"'"),
            "-D_OPENMP=201511");
}

TEST(TranslateFlags, DropsWhatDoesNotChangeTheCode) {
  EXPECT_EQ(arguments("-O3 -lineinfo -Xptxas -DX -o -Dy.o -MF -Iz -Werror "
                      "all-warnings --threads 4 -brand-new-flag a.cu"),
            "");
  EXPECT_EQ(arguments("-Xclang -include-pch -Xclang p.pch -Xclang -include "
                      "-Xclang p.h",
                      Driver::Clang),
            "-includep.h");
}

TEST(TranslateFlags, DefinesNvccsMacros) {
  EXPECT_EQ(arguments("--expt-extended-lambda --expt-relaxed-constexpr -dc"),
            "-D__CUDACC_EXTENDED_LAMBDA__|-D__CUDACC_RELAXED_CONSTEXPR__|"
            "-D__CUDACC_RDC__");
  EXPECT_EQ(arguments("-rdc=true -rdc false"), "");
  EXPECT_EQ(arguments("--default-stream per-thread"),
            "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

TEST(TranslateFlags, CollectsArchitectures) {
  EXPECT_EQ(nvcc("--generate-code=arch=compute_90a,code=[compute_90a,sm_90a] "
                 "-gencode code=sm_86,arch=compute_80 -arch native "
                 "--offload-arch=sm_70,sm_75")
                .Architectures,
            (Words{"compute_90a", "compute_80", "native", "sm_70", "sm_75"}));
}

TEST(TranslateFlags, KeepsTheHostCompilerAndLanguage) {
  Flags Given = nvcc("-ccbin /opt/g++ -x cu -Xcompiler -xc++");
  EXPECT_EQ(Given.HostCompiler, "/opt/g++");
  EXPECT_EQ(Given.Language, "cu");
}

TEST(TranslateFlags, GivesOnlyFlagsForAnyWords) {
  const Words Pieces = {"-D",   "-I",       "-Xcompiler", "-Xclang", "-gencode",
                        "=",    ",",        "\"",         "\\",      "(",
                        "-x",   "arch=",    "-Wp,",       " ",       "a",
                        "-std", "-isystem", "c++"};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 3000; ++Round) {
    Words Line(Random() % 6);
    for (std::string &Word : Line)
      for (unsigned Count = Random() % 5; Count > 0; --Count)
        Word += Pieces[Random() % Pieces.size()];
    for (const std::string &Argument :
         translateFlags(Line, Driver::Nvcc).Arguments)
      ASSERT_THAT(Argument, testing::MatchesRegex("-(D|I|isystem|std=).+"))
          << llvm::join(Line, "|");
  }
}

TEST(FindCompiler, SkipsLaunchers) {
  auto Find = [](llvm::StringRef Line) {
    return findCompiler(splitCommand(Line));
  };
  EXPECT_EQ(Find("nvcc -c clang.cu"), 0U);
  EXPECT_EQ(Find("/usr/bin/ccache /cuda/bin/nvcc -c a.cu"), 1U);
  EXPECT_EQ(Find("env A=1 sccache c++ -c a.cu"), 3U);
  EXPECT_EQ(Find("my-wrapper clang++-22 -c a.cu"), 1U);
  EXPECT_EQ(Find("cmake -E env A=1 nvcc -c a.cu"), 4U);
  EXPECT_EQ(Find("my-compiler -ccbin clang++ a.cu"), 0U);
}

TEST(DriverOf, GoesByNameAndThenByFlags) {
  EXPECT_EQ(driverOf("/cuda/bin/nvcc", {}), Driver::Nvcc);
  EXPECT_EQ(driverOf("clang++-22", {}), Driver::Clang);
  EXPECT_EQ(driverOf("c++", Words{"--cuda-gpu-arch=sm_80"}), Driver::Clang);
  EXPECT_EQ(driverOf("wrapper", Words{"-arch=sm_80"}), Driver::Nvcc);
}

TEST(ResponseFiles, Nest) {
  Scratch Folder;
  Folder.write("a.rsp", "-I\"x y\" @b.rsp\r\n");
  Folder.write("b.rsp", "-DB");
  EXPECT_EQ(valueOf(expandResponseFiles(
                Words{"--options-file", "a.rsp,b.rsp", "-optf=b.rsp", "-c"},
                Folder.Root)),
            (Words{"-Ix y", "-DB", "-DB", "-DB", "-c"}));
}

TEST(ResponseFiles, ReportFaults) {
  Scratch Folder;
  Folder.write("loop.rsp", "@loop.rsp");
  EXPECT_THAT(errorOf(expandResponseFiles(Words{"@loop.rsp"}, Folder.Root)),
              HasSubstr("loop.rsp' includes itself"));
  EXPECT_THAT(errorOf(expandResponseFiles(Words{"@gone.rsp"}, Folder.Root)),
              HasSubstr("gone.rsp': No such file"));
}
