// What lowering makes of functions, comprehensions, lines and parameters.
#include <gtest/gtest.h>

#include "lang/support.h"
#include "package/lower.h"
#include "plan/support.h"

namespace wgk::test {
namespace {

Json strict_form(const std::string& members, std::string_view part = "{}") {
  return package::lower(Json::parse("{" + members + "}", "manifest.json"),
                        [&](const std::string& path) { return Json::parse(part, path); })
      .manifest;
}

/// What `expression` becomes after these derives.
std::string spelled(const std::string& derives, const std::string& expression) {
  return strict_form("\"derive\": {" + derives + ", \"it\": " + json_quote(expression) + "}")
      .at("derive")
      .at("it")
      .string();
}

TEST(Shorthands, AFunctionIsWrittenOutWithTheBracketsThatItNeeds) {
  const std::string functions = R"j("twice(a)": "a * 2", "less(a, b)": "a - b")j";
  EXPECT_EQ(spelled(functions, "twice(n + 1)"), "(n + 1) * 2");
  EXPECT_EQ(spelled(functions, "n / twice(m)"), "n / (m * 2)");
  EXPECT_EQ(spelled(functions, "less(b, less(a, b))"), "b - (a - b)");
  EXPECT_EQ(spelled(functions, "(n  +  1) ~ 'twice(1) for'"), "(n  +  1) ~ 'twice(1) for'");
}

TEST(Shorthands, ConstantsAreFoldedWithoutReordering) {
  const std::string derives = R"j("f(a)": "a", "four": 4, "table()": [{"k": 2}, {"k": 0.5}])j";
  EXPECT_EQ(spelled(derives, "f(four * 2 * n * 3 * 5)"), "8 * n * 3 * 5");
  EXPECT_EQ(spelled(derives, "[t.k * n for t in table()]"), "[2 * n, 0.5 * n]");
  EXPECT_EQ(spelled(derives, "f(a if four < 1 else b if four else c)"), "b");
  EXPECT_EQ(spelled(derives, "f(four > 1 and a and (four or b))"), "a and 4");
  EXPECT_EQ(spelled(derives, "f(8 / four) + 1 / 0 + n"), "2.0 + 1 / 0 + n");
  EXPECT_EQ(spelled(derives, "f(numel(1) if n else 10 ** 21)"),
            "numel(1) if n else 1000000000000000000000");
}

TEST(Shorthands, WritingOutKeepsEveryValue) {
  constexpr std::string_view kScope = R"({"n": 3, "s": [4, 5, 6], "o": {"k": "v"}})";
  for (const char* source : {"-n ** 2",
                             "-(n ** 2)",
                             "(-2) ** n",
                             "2 ** (n ** 2)",
                             "n - (n - 1) - -1",
                             "(n < 4) == true",
                             "not (n and 0)",
                             "(not n) == 0",
                             "(n if n else 1) + 1",
                             "(1 if 0) is undefined",
                             "(n if 0 else 1 if 0) is defined",
                             "(0 or n) * (n and 2)",
                             "(s + s) | length",
                             "s[1:] + s[::-1] + s[:n - 2]",
                             "min(*(s + [n]))",
                             "s | sort(reverse=true)",
                             "o.get('k')",
                             "{'a': n, 'b': [1.5, none]}",
                             "n not in s",
                             "(n is even) is boolean",
                             "1 ~ (n + 2)",
                             R"('it\'s \\ ' ~ n)",
                             "[8 / 4, 7 // 2, n % 2, 0.000001 * 0.01]",
                             "missing is defined"}) {
    const std::string written = spelled(R"j("f(a)": "a")j", std::string("f(") + source + ")");
    EXPECT_EQ(lang::test::evaluated(written, kScope).describe(),
              lang::test::evaluated(source, kScope).describe())
        << source << " became " << written;
  }
}

TEST(Shorthands, AComprehensionTakesAnyListOfFixedLength) {
  const std::string derives = R"j("pair": ["a", "b"], "again": "[p + 1 for p in pair]")j";
  EXPECT_EQ(spelled(derives, "[s[i] for i in range(1, 3)]"), "[s[1], s[2]]");
  EXPECT_EQ(spelled(derives, "[p * 2 for p in again]"), "[again[0] * 2, again[1] * 2]");
  EXPECT_EQ(spelled(derives, "[[i * j for j in [1, i]] for i in [2, 3]]"), "[[2, 4], [3, 9]]");
  EXPECT_EQ(spelled(derives, "all([p > 0 for p in pair])"), "pair[0] > 0 and pair[1] > 0");
  EXPECT_EQ(spelled(derives, "any([a, b]) and all([]) and not any([])"), "(a or b) and true");
}

TEST(Shorthands, ArgminGivesTheFirstOfTheLeast) {
  Planned op(R"j("derive": {"gaps": "[(n - numel(shapes.x)) | abs for n in [9, 2, 6, 2]]",
                            "nearest": "argmin(gaps)", "farthest": "argmin([0 - g for g in gaps])"},
                 "variants": [{"id": "v", "passes": [{"body": "<{{ nearest }} {{ farthest }}>"}]}])j");
  EXPECT_THAT(op.wgsl(with_x({1})), HasSubstr("<1 0>"));
  EXPECT_THAT(op.wgsl(with_x({6})), HasSubstr("<2 1>"));
  EXPECT_THAT(op.wgsl(with_x({20})), HasSubstr("<0 1>"));
}

TEST(Shorthands, ANameMeansWhatItDoesWhereTheFunctionIsCalled) {
  const Json strict = strict_form(R"j(
      "derive": {"n": 1, "f()": "n * 10"},
      "outputs": {"y": {"shape": ["f()"]}},
      "bindings": {"b": {"struct": [{"value": "f()"}]}},
      "variants": [{"id": "v", "forEach": [{"k": 2}], "derive": {"n": "${k}"}, "when": ["f()"],
                    "intermediates": [{"shape": "f()"}],
                    "passes": [{"derive": {"n": 3}, "dispatch": {"x": "f()"}}]}])j");
  EXPECT_EQ(strict.at("derive").dump_line(), R"({"n": 1})");
  for (const auto& [pointer, text] : lang::test::Cases{{"/outputs/y/shape/0", "10"},
                                                       {"/bindings/b/struct/0/value", "n * 10"},
                                                       {"/variants/0/when/0", "10"},
                                                       {"/variants/0/intermediates/0/shape", "20"},
                                                       {"/variants/0/passes/0/dispatch/x", "30"}}) {
    EXPECT_EQ(strict.follow(pointer)->string(), text) << pointer;
  }
}

TEST(Shorthands, LinesJoinBeforeObjectsMerge) {
  EXPECT_EQ(strict_form(R"("$include": "part.json", "derive": {"a": {"$lines": ["1 +", "  2"]}})",
                        R"({"derive": {"a": {"$lines": ["3"]}}})")
                .dump_line(),
            R"({"derive": {"a": "1 + 2"}})");
}

TEST(Shorthands, AParameterIsDerivedBeforeAfterOrFurtherOut) {
  const char* part = R"({"derive": {"n": {"$parameter": "The count."}, "m": "n + 1"}})";
  for (const char* members : {R"("derive": {"n": 2}, "$include": "part.json")",
                              R"("$include": "part.json", "derive": {"n": 2})"}) {
    EXPECT_EQ(strict_form(members, part).dump_line(), R"({"derive": {"n": 2, "m": "n + 1"}})");
  }
  EXPECT_EQ(
      strict_form(R"("derive": {"n": 2}, "variants": [{"id": "v", "$include": "part.json"}])", part)
          .follow("/variants/0/derive")
          ->dump_line(),
      R"({"m": "n + 1"})");
  EXPECT_FAILS(PackageError, "part.json:1: whatever includes this must derive \"n\": The count.",
               strict_form(R"("$include": "part.json")", part));
}

TEST(Shorthands, MistakesAreNamedWithTheirPlace) {
  for (const auto& [members, message] : lang::test::Cases{
           {R"j("derive": {"f(a)": "a", "b": "f(1, 2)"})j", "f takes 1 argument, got 2"},
           {R"j("derive": {"f(a)": "a", "b": "f(a=1)"})j", "f takes only plain arguments"},
           {R"j("derive": {"f(a, a)": "a"})j", "the parameters of f must be different names"},
           {R"j("derive": {"min(a)": "a"})j", "min is a built-in function"},
           {R"j("derive": {"f(a)": "a +"})j", "expected a value"},
           {R"j("derive": {"b": "f(1)", "f(a)": "a"})j", "unknown function \"f\""},
           {R"j("derive": {"b": "[n for n in shapes.x]"})j", "length the manifest fixes"},
           {R"j("derive": {"b": "argmin([])"})j", "argmin needs at least one item"},
           {R"j("when": ["argmin([1, 2]) == 0"])j", "argmin can be used only in a derive"},
           {R"j("when": ["hasAxis([1], 1)"])j", "hasAxis takes 3 arguments, got 2"},
           {R"j("doc": {"$lines": [1]})j", "must be a string"}}) {
    EXPECT_FAILS(PackageError, message, small_op(members)) << members;
    EXPECT_FAILS(PackageError, "manifest.json:", small_op(members)) << members;
  }
}

TEST(Shorthands, TheirExpansionIsLimited) {
  EXPECT_FAILS(PackageError, "limit on evaluation depth", spelled(R"j("f(a)": "f(a)")j", "f(1)"));
  const std::string doubled = lang::test::repeated("f(", 40) + "n" + lang::test::repeated(")", 40);
  EXPECT_FAILS(PackageError, "limit on evaluation steps", spelled(R"j("f(a)": "a + a")j", doubled));
  EXPECT_FAILS(PackageError, "limit on evaluation steps",
               spelled(R"("a": 1)", "[[n for j in range(9999)] for i in range(9999)]"));
  EXPECT_FAILS(PackageError, "exceeded the limit",
               spelled(R"j("f(a)": "[a, a]")j",
                       lang::test::repeated("f(", 40) + "1" + lang::test::repeated(")", 40)));
}

}  // namespace
}  // namespace wgk::test
