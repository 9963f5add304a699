/* Reading lines such as `op |subject> => |a> + 2|b>  -- comment`.
 *
 * It takes only what it is sure of. Any other line is left for the grammar, which has the last word
 * on what a line means. */

#include <math.h>

#include "shared.h"

/* As in syntax/literal.py. */
#define LARGEST_COEFFICIENT 1e280

/* The unread part of a line. `end` is at its line feed, and `limit` where the whole text ends. */
typedef struct {
    const uint8_t *at, *end, *limit;
} Cursor;

static inline bool takes(Cursor *line, const char *mark) {
    size_t length = strlen(mark);
    if (line->end - line->at < (ptrdiff_t)length || memcmp(line->at, mark, length)) return false;
    line->at += length;
    return true;
}

static inline bool skip_blanks(Cursor *line) {
    const uint8_t *start = line->at;
    while (*line->at == ' ' || *line->at == '\t') line->at++;
    return line->at > start;
}

/* A bit for each of eight bytes that is one of < > | ~, which differ in just two bits. */
static inline uint64_t marks_at(const uint8_t *at) {
    uint64_t high_bits = zero_bytes((word_at(at) & in_each_byte(0xBD)) ^ in_each_byte('<'));
    return high_bits * UINT64_C(0x0002040810204081) >> 56;
}

/* The next of those, or else the line's end. Most labels end within the first 32 bytes that it
 * looks at, so the loop is seldom mispredicted. */
static inline const uint8_t *next_mark(const Cursor *line, const uint8_t *at) {
    for (; at < line->end && line->limit - at >= 32; at += 32) {
        uint64_t found = 0;
        for (int word = 0; word < 32; word += 8) found |= marks_at(at + word) << word;
        if (found) {
            at += __builtin_ctzll(found);
            return at < line->end ? at : line->end;
        }
    }
    while (at < line->end && (*at & 0xBD) != '<') at++;
    return at < line->end ? at : line->end;
}

static inline bool is_hex(uint8_t byte) { return is_digit(byte) || (byte >= 'A' && byte <= 'F'); }

/* Read a label and its `>`. Gives its length, or 0 if it may not mean what it spells: if it is
 * empty, is a self or has an escape. */
static inline int64_t read_label(Cursor *line) {
    const uint8_t *start = line->at, *at = next_mark(line, start);
    for (; *at != '>'; at = next_mark(line, at + 1)) {
        bool is_escape = *at == '<' && is_hex(at[1]) && is_hex(at[2]) && at[3] == ';';
        if (at == line->end || *at == '|' || is_escape) return 0;
    }
    if (*start == '_' && (takes(line, "_self") || takes(line, "__self"))) return 0;
    line->at = at + 1;
    return at - start;
}

/* Read any number before a ket, and the ket's bar. */
static bool read_coefficient(Cursor *line, double *coefficient) {
    skip_blanks(line);
    *coefficient = 1;
    if (takes(line, "|")) return true;
    if (!(line->at = read_decimal(line->at, line->end, coefficient))) return false;
    if (takes(line, "/")) {
        double divisor;
        if (!(line->at = read_decimal(line->at, line->end, &divisor)) || divisor == 0) return false;
        *coefficient /= divisor;
    }
    skip_blanks(line);
    return fabs(*coefficient) < LARGEST_COEFFICIENT && takes(line, "|");
}

/* Read a `+` or a `-`, and what follows as far as the next ket's bar. */
static inline bool read_joint(Cursor *line, double *coefficient) {
    *coefficient = 1;
    if (takes(line, " + |")) return true;
    skip_blanks(line);
    if (takes(line, "+")) return read_coefficient(line, coefficient);
    if (!takes(line, "-") || *line->at == '-' || !read_coefficient(line, coefficient)) return false;
    *coefficient = -*coefficient;
    return true;
}

/* Whether only blanks and a comment are left. After a ket, a bar could make it a subtraction. */
static bool is_over(Cursor line, bool follows_ket) {
    bool is_spaced = skip_blanks(&line);
    if ((is_spaced || !follows_ket) && takes(&line, "--"))
        while (line.at < line.end && *line.at != '\r' && !(follows_ket && *line.at == '|'))
            line.at++;
    while (*line.at == '\r' || *line.at == ' ' || *line.at == '\t') line.at++;
    return line.at == line.end;
}

static bool read_rule(Cursor line, const uint8_t *text, Scan *scan) {
    const uint8_t *bar = memchr(line.at, '|', (size_t)(line.end - line.at));
    if (!bar) return false;
    int64_t rule = scan->rule_count, ket = scan->ket_count;
    scan->head_lengths[rule] = bar - line.at;
    line.at = bar + 1;
    if (!(scan->subject_lengths[rule] = read_label(&line))) return false;
    skip_blanks(&line);
    scan->adds[rule] = takes(&line, "+");
    double coefficient;
    if (!takes(&line, "=>") || !read_coefficient(&line, &coefficient)) return false;
    bool is_weighted = false;
    for (;;) {
        scan->starts[ket] = line.at - text;
        scan->coefficients[ket] = coefficient;
        is_weighted |= coefficient != 1;
        if (!(scan->lengths[ket++] = read_label(&line))) return false;
        Cursor rest = line;
        if (line.at == line.end) break;
        if (read_joint(&line, &coefficient)) continue;
        if (is_over(rest, true)) break;
        return false;
    }
    scan->ket_counts[rule] = ket - scan->ket_count;
    scan->ket_count = ket;
    scan->is_weighted |= is_weighted;
    return true;
}

void sdb_scan_rules(const uint8_t *text, int64_t size, Scan *scan) {
    Cursor line = {text, text, text + size};
    for (int64_t number = 0; line.at < line.limit; number++, line.at = line.end + 1) {
        if (!(line.end = memchr(line.at, '\n', (size_t)(line.limit - line.at)))) return;
        scan->line_starts[number] = line.at - text;
        if (is_over(line, false)) continue;
        if (read_rule(line, text, scan))
            scan->rule_lines[scan->rule_count++] = number;
        else
            scan->other_lines[scan->other_count++] = number;
    }
}
