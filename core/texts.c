/* Runs of bytes, and the cells of tables. */

#include "shared.h"

int64_t sdb_count_byte(const uint8_t *text, int64_t size, int32_t byte) {
    int64_t total = 0;
    /* A count that fits a byte lets the compiler take many at once. */
    for (int64_t first = 0; first < size; first += 240) {
        uint8_t count = 0;
        for (int64_t at = first, end = smaller(first + 240, size); at < end; at++)
            count = (uint8_t)(count + (text[at] == (uint8_t)byte));
        total += count;
    }
    return total;
}

/* The size of the character that starts here and is not ASCII, or 0 if it is ill-formed. */
static int64_t character_size(const uint8_t *at, int64_t room) {
    int64_t size = *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
    if (!size || size > room) return 0;
    /* These bounds leave out overlong forms, surrogates and what lies past U+10FFFF. */
    int least = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    int most = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    if (at[1] < least || at[1] > most) return 0;
    for (int64_t i = 2; i < size; i++)
        if ((at[i] & 0xC0) != 0x80) return 0;
    return size;
}

int32_t sdb_is_utf8(const uint8_t *text, int64_t size) {
    for (int64_t at = 0, step; at < size; at += step) {
        if (at + 16 <= size &&
            !((word_at(text + at) | word_at(text + at + 8)) & in_each_byte(0x80)))
            step = 16;
        else if (!(step = text[at] < 0x80 ? 1 : character_size(text + at, size - at)))
            return false;
    }
    return true;
}

void sdb_join_texts(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                    int64_t count, uint8_t *joined) {
    for (int64_t i = 0; i < count; joined += lengths[i++])
        memcpy(joined, text + starts[i], (size_t)lengths[i]);
}

int64_t sdb_text_runs(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                      int64_t count, int64_t *firsts) {
    int64_t runs = 0;
    for (int64_t i = 0; i < count; i++) {
        bool is_same = i && lengths[i] == lengths[i - 1] &&
                       (starts[i] == starts[i - 1] ||
                        !memcmp(text + starts[i], text + starts[i - 1], (size_t)lengths[i]));
        if (!is_same) firsts[runs++] = i;
    }
    return runs;
}

/* The next delimiter or line feed. There must be one. */
static inline int64_t cell_end(const uint8_t *text, int64_t at, int64_t size, uint8_t delimiter) {
    for (; at + 8 <= size; at += 8) {
        uint64_t word = word_at(text + at);
        uint64_t found =
            zero_bytes(word ^ in_each_byte(delimiter)) | zero_bytes(word ^ in_each_byte('\n'));
        if (found) return at + first_byte(found);
    }
    while (text[at] != delimiter && text[at] != '\n') at++;
    return at;
}

static inline bool is_plain(const uint8_t *cell, int64_t length, bool is_first) {
    bool is_marked = is_first && (cell[0] == '#' || cell[0] == '%');
    if (is_marked && (cell[1] == ' ' || cell[1] == '#' || cell[1] == '%')) return false;
    return cell[0] > ' ' && cell[0] != '\'' && cell[length - 1] > ' ';
}

int32_t sdb_split_lines(const uint8_t *text, int64_t size, int32_t delimiter, int64_t rows,
                        int64_t width, int64_t *starts, int64_t *lengths) {
    bool is_spaced = delimiter == ' ';
    if (memchr(text, '"', (size_t)size) || (is_spaced && memchr(text, '\t', (size_t)size)))
        return false;
    int64_t at = 0, returns = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < width; column++) {
            int64_t end = cell_end(text, at, size, (uint8_t)delimiter), length = end - at;
            if ((text[end] == '\n') != (column == width - 1)) return false;
            if (length && text[end] == '\n' && text[end - 1] == '\r') length--, returns++;
            if (length ? !is_plain(text + at, length, !column) : is_spaced) return false;
            starts[column * rows + row] = at;
            lengths[column * rows + row] = length;
            at = end + 1;
        }
    }
    /* Any other carriage return ends a line too. */
    return returns ? returns == sdb_count_byte(text, size, '\r')
                   : !memchr(text, '\r', (size_t)size);
}
