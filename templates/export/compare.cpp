// Compares an output with the answer as bon does. Called as a testlib checker: INPUT OUTPUT ANSWER [REPORT].
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

using std::string;

static const char *report_path;

static void finish(int code, const string &message) {
    fprintf(stderr, "%s\n", message.c_str());
    if (FILE *report = report_path ? fopen(report_path, "w") : NULL) fprintf(report, "%s\n", message.c_str());
    exit(code);
}

// With LF line ends, a final LF and no byte order mark.
static string clean_text(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) finish(3, string("FAIL cannot open ") + path);
    string text;
    static char buffer[1 << 16];
    bool after_cr = false;
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        for (size_t at = 0; at < size; after_cr = buffer[at++] == '\r')
            if (!after_cr || buffer[at] != '\n') text += buffer[at] == '\r' ? '\n' : buffer[at];
    fclose(file);
    if (text.compare(0, 3, "\xef\xbb\xbf") == 0) text.erase(0, 3);
    if (!text.empty() && text[text.size() - 1] != '\n') text += '\n';
    return text;
}

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

struct Tokens {
    string text;
    size_t at;
    explicit Tokens(const char *path) : text(clean_text(path)), at(0) {
        while (!text.empty() && is_space(text[text.size() - 1])) text.erase(text.size() - 1);
        for (size_t i = 0; MODE == "tokens-any-case" && i < text.size(); i++)
            if (text[i] >= 'A' && text[i] <= 'Z') text[i] += 'a' - 'A';
    }
    // Empty at the end. Where lines matter, the end of one is a token too.
    string next(bool with_line_ends) {
        while (at < text.size() && is_space(text[at]))
            if (text[at++] == '\n' && with_line_ends) return "\n";
        size_t start = at;
        while (at < text.size() && !is_space(text[at])) at++;
        return text.substr(start, at - start);
    }
    std::vector<string> sorted_lines() {
        std::vector<string> lines(1);
        for (string token; !(token = next(true)).empty();)
            if (token != "\n") lines.back() += token + " ";
            else if (!lines.back().empty()) lines.push_back("");
        std::sort(lines.begin(), lines.end());
        return lines;
    }
};

static bool read_number(const string &token, double &value) {
    char *end;
    value = strtod(token.c_str(), &end);
    return !token.empty() && strspn(token.c_str(), "+-.0123456789eE") == token.size() && !*end;
}

static bool is_close(const string &want, const string &got) {
    double wanted, found;
    if (!HAS_TOLERANCE || !read_number(want, wanted) || !read_number(got, found)) return false;
    if (!ON_INTEGERS && (want + got).find_first_of(".eE") == string::npos) return false;
    double size = std::fabs(wanted), rounding = 1e-15 * std::max(1.0, size);
    return size != HUGE_VAL && std::fabs(wanted - found) <= std::max(ABSOLUTE, RELATIVE * size) + rounding;
}

static string shown(const string &token) {
    return token.empty() ? "the end" : token == "\n" ? "the end of the line" : token.substr(0, 40);
}

int main(int argc, char **argv) {
    std::vector<const char *> paths;
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "--group") || !strcmp(argv[i], "--testset")) i++;
        else paths.push_back(argv[i]);
    if (paths.size() < 3) finish(3, "FAIL usage: INPUT OUTPUT ANSWER");
    if (paths.size() > 3) report_path = paths[3];
    if (MODE == "interactor") finish(0, "ok the interactor has decided");
    if (MODE == "exact" && clean_text(paths[1]) != clean_text(paths[2])) finish(1, "wrong answer the texts differ");
    Tokens output(paths[1]), answer(paths[2]);
    if (MODE == "lines-any-order" && output.sorted_lines() != answer.sorted_lines())
        finish(1, "wrong answer the lines differ, in any order");
    for (bool lines = MODE == "lines";;) {
        string want = answer.next(lines), got = output.next(lines);
        if (want != got && !is_close(want, got))
            finish(1, "wrong answer expected " + shown(want) + ", found " + shown(got));
        if (want.empty()) finish(0, "ok");
    }
}
