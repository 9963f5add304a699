/* Exact search for the best rows, through an inverted index or without one.
 *
 * A short row can meet only a few of the query's labels, which caps its score. So a search takes
 * the long rows first, and then only those short ones that could still reach the best. */

#include <math.h>

#include "shared.h"

/* Scores that agree to twelve decimals are equal, as in values/similarity.py. */
#define SCORE_GRID 1e12
/* Wider than any rounding error, so that pruning never loses a tie. */
#define SLACK 1e-10
#define LAST_TIER 31
/* Reading every sum in turn beats following the lists again, up to so many sums for a term. */
#define DENSE 3
/* Up to so many terms of a row are put in order by insertion. */
#define FEW_TERMS 32

static inline double term(int64_t measure, double a, double b) {
    return measure == SDB_MINIMUM ? (a < b ? a : b) : a * b;
}

static inline double jaccard(double shared, int64_t length, int64_t other_length) {
    return shared / ((double)(length + other_length) - shared);
}

static inline double tidied(double score) {
    return score >= 1 - 1 / SCORE_GRID ? 1 : rint(score * SCORE_GRID) / SCORE_GRID;
}

/* One row, with no index. */

static double overlap(const int32_t *ids, const double *values, int64_t length, const double *query,
                      int64_t label_count, int64_t measure, Workspace *workspace) {
    int64_t *places = workspace->cursors, count = 0, last = 0;
    for (int64_t ket = 0; ket < length; ket++) {
        int64_t place = ids[ket] < label_count ? workspace->positions[ids[ket]] - 1 : -1;
        /* A damaged snapshot may repeat a label, which must not overrun the workspace. */
        if (place < 0 || workspace->marks[place / 64] >> place % 64 & 1) continue;
        workspace->marks[place / 64] |= UINT64_C(1) << place % 64;
        workspace->terms[place] = term(measure, query[place], values ? values[ket] : 1);
        places[count++] = place;
        last = place > last ? place : last;
    }
    double sum = 0;
    if (count > FEW_TERMS) {
        for (int64_t word = 0; word <= last / 64; workspace->marks[word++] = 0)
            for (uint64_t bits = workspace->marks[word]; bits; bits &= bits - 1)
                sum += workspace->terms[word * 64 + __builtin_ctzll(bits)];
        return sum;
    }
    for (int64_t i = 1; i < count; i++) {
        int64_t place = places[i], at = i;
        for (; at && places[at - 1] > place; at--) places[at] = places[at - 1];
        places[at] = place;
    }
    for (int64_t i = 0; i < count; i++) {
        sum += workspace->terms[places[i]];
        workspace->marks[places[i] / 64] = 0;
    }
    return sum;
}

void sdb_overlaps(const int64_t *offsets, const int32_t *ids, const double *values, int64_t count,
                  const double *query, int64_t label_count, int64_t measure, Workspace *workspace,
                  double *sums) {
    for (int64_t row = 0; row < count; row++) {
        int64_t start = offsets[row];
        sums[row] = overlap(ids + start, values ? values + start : NULL, offsets[row + 1] - start,
                            query, label_count, measure, workspace);
    }
}

void sdb_rows_holding(const int64_t *offsets, const int32_t *ids, int64_t count,
                      const uint8_t *marks, int64_t label_count, uint8_t *holds) {
    memset(holds, 0, (size_t)count);
    for (int64_t ket = offsets[0], row = 0; ket < offsets[count]; ket++) {
        if (ids[ket] >= label_count || !marks[ids[ket]]) continue;
        while (offsets[row + 1] <= ket) row++;
        holds[row] = true;
    }
}

/* One query, through the index. */

typedef struct {
    const Postings *postings;
    Workspace *workspace;
    const int32_t *ids;
    const double *values;
    int64_t length, top;
    double margin;
    /* A row must score above this. It rises as better ones are found. */
    double floor;
    const uint8_t *excluded;
    /* A row that is no answer, or -1. */
    int64_t own_row;
    int64_t found, best_count;
} Search;

/* Keep the `top` highest scores in a heap, with the lowest first. */
static void raise_floor(Search *search, double score) {
    double *best = search->workspace->best;
    int64_t at = 0, top = search->top;
    if (search->best_count < top) {
        for (at = search->best_count++; at && best[(at - 1) / 2] > score; at = (at - 1) / 2)
            best[at] = best[(at - 1) / 2];
    } else if (score <= best[0]) {
        return;
    } else {
        for (int64_t child; (child = 2 * at + 1) < top; at = child) {
            child += child + 1 < top && best[child + 1] < best[child];
            if (best[child] >= score) break;
            best[at] = best[child];
        }
    }
    best[at] = score;
    if (search->best_count == top) search->floor = fmax(best[0] * search->margin - SLACK, 0);
}

static void consider(Search *search, int64_t slot, double sum) {
    const Postings *postings = search->postings;
    int32_t row = postings->slot_rows[slot];
    if (row == search->own_row || (search->excluded && search->excluded[row])) return;
    bool is_jaccard = postings->measure == SDB_JACCARD;
    double score = is_jaccard ? jaccard(sum, search->length, postings->slot_lengths[slot]) : sum;
    if (score <= search->floor) return;
    search->workspace->rows[search->found] = row;
    search->workspace->scores[search->found++] = score;
    if (search->top) raise_floor(search, score);
}

/* No row with a sum this low can score above the floor. */
static inline double least_sum(const Search *search) {
    return search->floor * (search->postings->measure == SDB_JACCARD ? (double)search->length : 1);
}

static inline bool is_listed(const Postings *postings, int32_t id) {
    return id >= 0 && id < postings->label_count;
}

/* Add the terms of the slots before `end`, from where each list has got to. Gives how many. */
static inline int64_t add_terms(Search *search, int64_t end, int64_t measure) {
    const Postings *postings = search->postings;
    const int32_t *slots = postings->slots;
    const double *values = postings->values;
    double *sums = search->workspace->sums;
    int64_t *cursors = search->workspace->cursors, total = 0;
    for (int64_t i = 0; i < search->length; i++) {
        if (i + 2 < search->length) {
            __builtin_prefetch(slots + cursors[i + 2]);
            __builtin_prefetch(values + cursors[i + 2]);
        }
        if (!is_listed(postings, search->ids[i])) continue;
        int64_t at = cursors[i], stop = postings->list_starts[search->ids[i] + 1];
        double own = search->values[i];
        for (; at < stop && slots[at] < end; at++)
            sums[slots[at]] += term(measure, own, values[at]);
        total += at - cursors[i];
        cursors[i] = at;
    }
    return total;
}

static void score_slots(Search *search, int64_t first, int64_t end) {
    const Postings *postings = search->postings;
    double *sums = search->workspace->sums;
    /* Each call is compiled for its own measure. */
    int64_t terms = postings->measure == SDB_MINIMUM ? add_terms(search, end, SDB_MINIMUM)
                                                     : add_terms(search, end, SDB_PRODUCT);
    double least = least_sum(search);
    if (end - first < DENSE * terms) {
        for (int64_t slot = first; slot < end; slot++) {
            if (sums[slot] <= least) continue;
            consider(search, slot, sums[slot]);
            least = least_sum(search);
        }
        memset(sums + first, 0, (size_t)(end - first) * sizeof *sums);
        return;
    }
    for (int64_t i = 0; i < search->length; i++) {
        if (!is_listed(postings, search->ids[i])) continue;
        int64_t start = postings->list_starts[search->ids[i]];
        for (int64_t at = search->workspace->cursors[i] - 1; at >= start; at--) {
            int32_t slot = postings->slots[at];
            if (slot < first) break;
            double sum = sums[slot];
            sums[slot] = 0;
            if (sum <= least) continue;
            consider(search, slot, sum);
            least = least_sum(search);
        }
    }
}

/* The most that a row of so many kets can score. `largest` is the query's largest value. */
static double ceiling(const Search *search, double largest, double kets) {
    int64_t measure = search->postings->measure;
    if (measure == SDB_JACCARD) return kets / (double)search->length;
    return largest * (measure == SDB_MINIMUM ? kets : sqrt(kets));
}

static int64_t run(Search *search) {
    const Postings *postings = search->postings;
    Workspace *workspace = search->workspace;
    double largest = 0;
    for (int64_t i = 0; i < search->length; i++) {
        int32_t id = search->ids[i];
        workspace->cursors[i] = is_listed(postings, id) ? postings->list_starts[id] : 0;
        largest = search->values[i] > largest ? search->values[i] : largest;
    }
    /* First the rows that are at least about an eighth as long as the query. */
    int tier = 0;
    while (search->top && tier < LAST_TIER && INT64_C(16) << tier <= search->length) tier++;
    int64_t done = tier ? postings->tier_ends[tier] : 0;
    if (done) score_slots(search, 0, done);
    for (tier = 0; tier < LAST_TIER; tier++)
        if (ceiling(search, largest, (double)((INT64_C(2) << tier) - 1)) > search->floor) break;
    if (postings->tier_ends[tier] > done) score_slots(search, done, postings->tier_ends[tier]);

    int64_t kept = 0;
    for (int64_t i = 0; i < search->found; i++) {
        workspace->rows[kept] = workspace->rows[i];
        workspace->scores[kept] = workspace->scores[i];
        kept += workspace->scores[i] > search->floor;
    }
    return kept;
}

int64_t sdb_search(const Postings *postings, const int32_t *ids, const double *values,
                   int64_t length, int64_t top, double margin, const uint8_t *excluded,
                   Workspace *workspace) {
    Search search = {postings, workspace, ids, values, length, top, margin, 0, excluded, -1, 0, 0};
    return run(&search);
}

/* Ranking. */

static inline bool is_worse(const int32_t *rows, const double *scores, int64_t a, int64_t b) {
    return scores[a] < scores[b] || (scores[a] == scores[b] && rows[a] > rows[b]);
}

static inline void swap(int32_t *rows, double *scores, int64_t a, int64_t b) {
    int32_t row = rows[a];
    double score = scores[a];
    rows[a] = rows[b], scores[a] = scores[b];
    rows[b] = row, scores[b] = score;
}

/* Restore a heap that has its worst first. */
static void sift_down(int32_t *rows, double *scores, int64_t at, int64_t count) {
    for (int64_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_worse(rows, scores, child + 1, child);
        if (!is_worse(rows, scores, child, at)) return;
        swap(rows, scores, at, child);
    }
}

/* Round the scores, and put the `top` best above 0 first, in order. Ties go to the earlier row.
 * Gives how many there are. */
static int64_t rank(int32_t *rows, double *scores, int64_t count, int64_t top) {
    for (int64_t i = 0; i < count; i++) scores[i] = tidied(scores[i]);
    top = smaller(top, count);
    for (int64_t at = top / 2 - 1; at >= 0; at--) sift_down(rows, scores, at, top);
    for (int64_t i = top; top && i < count; i++) {
        if (!is_worse(rows, scores, 0, i)) continue;
        swap(rows, scores, 0, i);
        sift_down(rows, scores, 0, top);
    }
    for (int64_t last = top - 1; last > 0; last--) {
        swap(rows, scores, 0, last);
        sift_down(rows, scores, 0, last);
    }
    while (top && !(scores[top - 1] > 0)) top--;
    return top;
}

/* Rows against each other. */

static Search search_for(const Postings *postings, const Space *space, int64_t row,
                         Workspace *workspace) {
    int64_t start = space->offsets[row];
    return (Search){.postings = postings,
                    .workspace = workspace,
                    .ids = space->ids + start,
                    .values = space->values + start,
                    .length = space->offsets[row + 1] - start,
                    .margin = 1,
                    .own_row = row};
}

/* Give the rows that were found their whole scores: those that `is_partial` marks, or with NULL all
 * of them. */
static void rescore(const Search *whole, const Space *space, const uint8_t *is_partial,
                    int64_t count) {
    const Postings *postings = whole->postings;
    Workspace *workspace = whole->workspace;
    for (int64_t i = 0; i < whole->length; i++)
        workspace->positions[whole->ids[i]] = (int32_t)(i + 1);
    for (int64_t i = 0; i < count; i++) {
        int32_t row = workspace->rows[i];
        if (is_partial && !is_partial[row]) continue;
        int64_t start = space->offsets[row], length = space->offsets[row + 1] - start;
        double sum = overlap(space->ids + start, space->values + start, length, whole->values,
                             postings->label_count, postings->measure, workspace);
        bool is_jaccard = postings->measure == SDB_JACCARD;
        workspace->scores[i] = is_jaccard ? jaccard(sum, whole->length, length) : sum;
    }
    for (int64_t i = 0; i < whole->length; i++) workspace->positions[whole->ids[i]] = 0;
}

/* The exception in simm: between two single kets, scale counts. */
static void scale_singles(const Space *space, int64_t row, Workspace *workspace, int64_t count) {
    double own = space->singles[row];
    for (int64_t i = 0; own > 0 && i < count; i++) {
        double other = space->singles[workspace->rows[i]];
        if (other > 0) workspace->scores[i] = fmin(own, other) / fmax(own, other);
    }
}

void sdb_best_matches(const Postings *postings, const Space *space, int64_t first, int64_t end,
                      int64_t top, Workspace *workspace, int64_t *new_offsets, int32_t *rows,
                      double *scores) {
    int64_t at = new_offsets[0] = 0;
    for (int64_t row = first; row < end; new_offsets[++row - first] = at) {
        Search search = search_for(postings, space, row, workspace);
        if (!search.length) continue;
        rows[at] = (int32_t)row, scores[at++] = 1;
        if (top < 2) continue;
        /* Pruning knows nothing of the scores that are put right afterwards. */
        search.top = space->is_partial || space->singles[row] > 0 ? 0 : top - 1;
        int64_t count = run(&search);
        if (space->is_partial) rescore(&search, space, space->is_partial, count);
        scale_singles(space, row, workspace, count);
        count = rank(workspace->rows, workspace->scores, count, top - 1);
        memcpy(rows + at, workspace->rows, (size_t)count * sizeof *rows);
        memcpy(scores + at, workspace->scores, (size_t)count * sizeof *scores);
        at += count;
    }
}

int64_t sdb_earlier_matches(const Postings *postings, const Space *space, int64_t row, double least,
                            Workspace *workspace) {
    Search whole = search_for(postings, space, row, workspace), rest = whole;
    /* The commonest labels have the longest lists. Put off as many as cannot make a match alone. */
    double put_off = 0;
    for (; rest.length && put_off + *rest.values < least * 0.75; rest.ids++, rest.length--)
        put_off += *rest.values++;
    rest.floor = fmax(least - put_off - SLACK, 0);
    int64_t count = 0, kept = 0;
    for (int64_t i = 0, found = run(&rest); i < found; i++)
        if (workspace->rows[i] < row) workspace->rows[count++] = workspace->rows[i];
    rescore(&whole, space, NULL, count);
    scale_singles(space, row, workspace, count);
    for (int64_t i = 0; i < count; i++)
        if (tidied(workspace->scores[i]) >= least) workspace->rows[kept++] = workspace->rows[i];
    return kept;
}
