/* The C core: plain loops over flat arrays, which semantic_db/kernels calls through ctypes.
 *
 * The caller owns all memory and all threads. No routine allocates, keeps state between calls or
 * calls back, so each may run on any thread. Callers hand over a block at a time, which keeps
 * Ctrl-C and progress bars working.
 *
 * Indices are trusted unless a routine says otherwise: the readers of files check them first.
 *
 * kernels/native.py reads this header for the types. So each member of a struct has a line of its
 * own, and an array that is only read is const.
 *
 * Common arguments:
 *   text, starts, lengths   Text i is the lengths[i] bytes from text[starts[i]], in UTF-8.
 *   offsets, ids, values    Row i is the kets from offsets[i] up to offsets[i + 1], as label
 *                           numbers and coefficients. NULL values are all 1.
 */
#ifndef SDB_CORE_H
#define SDB_CORE_H

#include <stdint.h>

/* labels.c: numbering texts. */

/* Label i is the text from offsets[i] up to offsets[i + 1]. The hash table has 2^slot_bits slots,
 * of which some must stay empty. */
typedef struct {
    uint8_t *text;
    int64_t *offsets;
    uint64_t *slots;
    int64_t count;
    int64_t text_room;
    int64_t slot_bits;
    uint64_t seed;
} Labels;

/* A label's number, or -1. The second reads every label, and needs no slots. */
int32_t sdb_find(const Labels *labels, const char *label, int64_t length);
int32_t sdb_find_by_reading(const Labels *labels, const char *label, int64_t length);
void sdb_hash_texts(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                    int64_t count, uint64_t seed, uint32_t *tags);
/* Each text's number. A new one becomes a label, and there must be an offset and a slot for it.
 * Gives how many texts were done before the room for their bytes ran out. */
int64_t sdb_intern(Labels *labels, const uint8_t *text, const int64_t *starts,
                   const int64_t *lengths, const uint32_t *tags, int64_t count, int32_t *ids);
/* Fill empty slots: from the labels `first` up to `end`, or from a smaller table's slots. */
void sdb_hash_labels(Labels *labels, int64_t first, int64_t end);
void sdb_move_slots(Labels *labels, const uint64_t *old, int64_t count);

/* texts.c: runs of bytes, and the cells of tables. */

int64_t sdb_count_byte(const uint8_t *text, int64_t size, int32_t byte);
/* Whether it is well-formed UTF-8. */
int32_t sdb_is_utf8(const uint8_t *text, int64_t size);
/* Lay the texts end to end. */
void sdb_join_texts(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                    int64_t count, uint8_t *joined);
/* Where each run of equal neighbours starts. Gives how many there are. */
int64_t sdb_text_runs(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                      int64_t count, int64_t *firsts);
/* Cut `rows` whole lines into `width` cells each, a column after another. Gives 0 unless cutting is
 * all that they need: no quote, no cell to trim or unguard, and no line that may be a comment. */
int32_t sdb_split_lines(const uint8_t *text, int64_t size, int32_t delimiter, int64_t rows,
                        int64_t width, int64_t *starts, int64_t *lengths);

/* decimals.c: reading numbers. */

/* Each text as a correctly rounded double, or NaN if it is no plain decimal number. */
void sdb_read_decimals(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                       int64_t count, double *numbers);

/* scan_rules.c: reading the literal rules of a .sw file. */

/* The arrays need room for each line, or for each `|`. A rule's head, the text before its subject,
 * is not looked at. */
typedef struct {
    int64_t *line_starts;
    /* The lines that are neither literal rules, nor blank, nor comments. */
    int64_t *other_lines;
    int64_t other_count;
    /* For each rule. */
    int64_t *rule_lines;
    int64_t *head_lengths;
    int64_t *subject_lengths;
    int64_t *ket_counts;
    uint8_t *adds;
    int64_t rule_count;
    /* For each ket of a rule's value. */
    int64_t *starts;
    int64_t *lengths;
    double *coefficients;
    int64_t ket_count;
    int64_t is_weighted;
} Scan;

/* Scan lines that all end in a line feed. The counts must start at 0. */
void sdb_scan_rules(const uint8_t *text, int64_t size, Scan *scan);

/* write_rules.c: writing them. */

/* Line i is its head, its subject, an arrow and row i; or with no kets, just the head. Label n is
 * spelt by the text from label_starts[n] up to label_ends[n]. Each coefficient other than 1 takes
 * the next of the numbers. */
typedef struct {
    const uint8_t *head_text;
    const int64_t *head_starts;
    const int64_t *head_lengths;
    const int32_t *subjects;
    const int64_t *offsets;
    const int32_t *ids;
    const double *values;
    int64_t count;
    const uint8_t *label_text;
    int64_t label_text_size;
    const int64_t *label_starts;
    const int64_t *label_ends;
    const uint8_t *number_text;
    const int64_t *number_starts;
    const int64_t *number_lengths;
} Lines;

/* The room that sdb_write_rules needs, less that for the numbers. */
int64_t sdb_room_for_rules(const Lines *lines);
/* Gives the size of the text. */
int64_t sdb_write_rules(const Lines *lines, uint8_t *text);
/* Those of the labels `first` up to `end` that may need an escape. Gives how many there are. */
int64_t sdb_reserved_labels(const uint8_t *text, const int64_t *offsets, int64_t first, int64_t end,
                            int32_t *found);

/* rows.c: choosing, mapping and inverting rows. */

/* Copy the chosen rows end to end. Row -1 is empty. */
void sdb_take_rows(const int64_t *offsets, const int32_t *ids, const double *values,
                   const int64_t *chosen, int64_t count, int32_t *new_ids, double *new_values);
/* Close up the offsets, and list the rows that stay. Gives how many there are. */
int64_t sdb_drop_empty_rows(int64_t *offsets, int64_t count, int32_t *kept);
/* Each row's values, added up in order. */
void sdb_row_sums(const int64_t *offsets, const double *values, int64_t count, double *sums);
/* Add each value to its label's sum. One that cancels to within `tolerance` is 0. */
void sdb_label_sums(const int32_t *ids, const double *values, int64_t count, double tolerance,
                    double *sums);
void sdb_mark(const int32_t *ids, int64_t count, uint8_t *marks);
/* Give each label whose ordinal is -1 the next one, from `next`, and list it. Gives how many. */
int64_t sdb_admit(const int32_t *ids, int64_t count, int32_t *ordinals, int64_t next,
                  int32_t *admitted);

/* Join the labels of each row into one group. Each label's entry is that of an earlier one of its
 * group, or its own number, as all must be at the start. */
void sdb_join_labels(const int64_t *offsets, const int32_t *ids, int64_t count, int32_t *earlier);
/* Then give each label the first of its group. */
void sdb_settle_groups(int32_t *earlier, int64_t count);

/* `seen` needs room for four times the longest row. The seed must be odd. */
int32_t sdb_has_repeats(const int64_t *offsets, const int32_t *ids, int64_t count, int32_t *seen,
                        uint64_t seed);
/* Copy rows with each label mapped, unless `map` is NULL. A label that maps to -1 goes, and a
 * repeat is added into its first mention; a sum that cancels to within `tolerance` is 0. The new
 * rows start where the old do. Gives whether any new value is not 1. */
int32_t sdb_merge_rows(const int64_t *offsets, const int32_t *ids, const double *values,
                       int64_t count, const int32_t *map, double tolerance, int32_t *seen,
                       uint64_t seed, int64_t *ends, int32_t *new_ids, double *new_values);

/* The two halves of a counting sort by key, which is keys[label], or with NULL the label. The first
 * counts. The second writes each ket's row's name, and its value if `new_values` is not NULL, at
 * its key's cursor. */
void sdb_count_keys(const int32_t *ids, int64_t count, const int32_t *keys, int64_t *counts);
void sdb_invert_rows(const int64_t *offsets, const int32_t *ids, const double *values,
                     const int32_t *names, int64_t count, const int32_t *keys, int64_t *cursors,
                     int32_t *new_ids, double *new_values);

/* search.c: scoring normalised rows against a query.
 *
 * A score is a sum with a term for each shared label. Terms are always added in the order of the
 * query's labels, so every way of scoring agrees to the last bit. */

/* What a term is: the product of two values, or their minimum, or 1 towards Jaccard's index. */
enum { SDB_PRODUCT = 0, SDB_MINIMUM = 1, SDB_JACCARD = 2 };

/* An inverted index. Each row has a slot, and those with at least 2^t kets have the first
 * tier_ends[t] of them. Label n's list runs from list_starts[n], in the order of its slots. */
typedef struct {
    int64_t measure;
    int64_t label_count;
    const int64_t *list_starts;
    const int32_t *slots;
    const double *values;
    const int32_t *slot_rows;
    const int32_t *slot_lengths;
    const int64_t *tier_ends;
} Postings;

/* One thread's scratch arrays. `sums`, `positions` and `marks` must be 0, and are left so. */
typedef struct {
    /* For each row. A search leaves its answer in the last two. */
    double *sums;
    double *best;
    int32_t *rows;
    double *scores;
    /* For each label number. */
    int32_t *positions;
    /* For each ket of the longest query. */
    int64_t *cursors;
    double *terms;
    uint64_t *marks;
} Workspace;

/* Rows to compare with each other. */
typedef struct {
    const int64_t *offsets;
    const int32_t *ids;
    const double *values;
    /* The coefficient of each row that is a single ket, whose scale then counts; or else 0. */
    const double *singles;
    /* NULL, or which rows are missing from some of their labels' lists. */
    const uint8_t *is_partial;
} Space;

/* Find the `top` best rows, or with 0 all that score, and any that reach `margin` times the last of
 * them. They are in no order. The query's labels may be any numbers. `excluded` may be NULL. */
int64_t sdb_search(const Postings *postings, const int32_t *ids, const double *values,
                   int64_t length, int64_t top, double margin, const uint8_t *excluded,
                   Workspace *workspace);
/* For each row from `first` up to `end`, itself and its best matches: at most `top`, end to end. */
void sdb_best_matches(const Postings *postings, const Space *space, int64_t first, int64_t end,
                      int64_t top, Workspace *workspace, int64_t *new_offsets, int32_t *rows,
                      double *scores);
/* The earlier rows whose simm with `row` is at least `least`. Each row's commonest labels must come
 * first. Gives how many there are. */
int64_t sdb_earlier_matches(const Postings *postings, const Space *space, int64_t row, double least,
                            Workspace *workspace);
/* With no index: each row's sum. workspace->positions must hold each label's place in the query,
 * from 1, for `label_count` labels. */
void sdb_overlaps(const int64_t *offsets, const int32_t *ids, const double *values, int64_t count,
                  const double *query, int64_t label_count, int64_t measure, Workspace *workspace,
                  double *sums);
/* Which rows have a marked label. */
void sdb_rows_holding(const int64_t *offsets, const int32_t *ids, int64_t count,
                      const uint8_t *marks, int64_t label_count, uint8_t *holds);

/* names.c: comparing a typed name with labels, by their letters and letter n-grams. */

/* How labels are read. Code point c folds to `folded` from fold_starts[c] up to fold_starts[c + 1].
 * If `is_padded`, each word has one space on either side. If not, a label loses a leading "text: ".
 * `letters` needs room for the longest label, folded, and two more. */
typedef struct {
    const uint8_t *text;
    const int64_t *offsets;
    const int32_t *fold_starts;
    const uint32_t *folded;
    int64_t is_padded;
    int64_t drops_category;
    uint32_t *letters;
} Names;

/* For each label, bits that its n-grams set: one word, four more, and the number of its n-grams. */
typedef struct {
    uint64_t *coarse;
    uint64_t *fine;
    uint32_t *totals;
} Signatures;

/* Mark the code points that are not ASCII in some UTF-8. */
void sdb_mark_code_points(const uint8_t *text, int64_t size, uint8_t *marks);
void sdb_sign_names(const Names *names, const int32_t *ids, int64_t count, Signatures *signatures);
/* The candidates whose signature puts them more than `above` short of a perfect score, and at most
 * `up_to`. With `is_part`, the query is words that a name must have. Gives how many there are. */
int64_t sdb_shortlist(const Signatures *signatures, const uint8_t *is_candidate, int64_t first,
                      int64_t end, const uint32_t *query, int64_t length, int32_t is_part,
                      double above, double up_to, int32_t *found);
/* Each label's simm with the query, by n-grams of 1 to 3 letters. `grams` needs room for 48 times
 * the query's length. The seed must be odd. */
void sdb_score_names(const Names *names, const int32_t *ids, int64_t count, const uint32_t *query,
                     int64_t length, uint64_t *grams, uint64_t seed, double *scores);
/* Each label's padded length if it has every word of the padded query, or else 0. */
void sdb_names_with_words(const Names *names, const int32_t *ids, int64_t count,
                          const uint32_t *query, int64_t length, int64_t *lengths);
/* Whether each label might be the query with so many typos. Spaces do not count. */
void sdb_names_within(const Names *names, const int32_t *ids, int64_t count, const uint32_t *query,
                      int64_t length, int64_t typos, uint8_t *is_close);
/* The candidates that start with a prefix, or do after their category. `spellings` holds four ways
 * to write it, of `size` bytes each, and any letter may come from any. Gives how many there are. */
int64_t sdb_names_starting(const uint8_t *text, const int64_t *offsets, const uint8_t *is_candidate,
                           int64_t first, int64_t end, const uint8_t *spellings, int64_t size,
                           int32_t *found);

#endif
