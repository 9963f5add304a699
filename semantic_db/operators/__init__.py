"""The built-ins, one module for each subject.

Importing them all would be a third of the start-up, so a module is imported when one of its names
is first looked up. A test checks this table against the declarations and says what to paste.
"""

from importlib import import_module

from semantic_db.evaluator.registry import REGISTRY

NAMES_BY_MODULE = {
    "aggregates": """
        count count-sum discrim discrimination do-you-know how-many largest mean measure-currency
        median merge-value show-many smallest smeasure-currency total
    """,
    "algebra": """
        algebra display-algebra non-Abelian-algebra plus-or-minus
    """,
    "arithmetic": """
        C F K arithmetic distance divide-by equal factor greater-equal-than greater-than in-range
        int-divide-by is-equal is-greater-equal-than is-greater-than is-in-range is-less-equal-than
        is-less-than is-mod is-prime less-equal-than less-than minus mod plus prime-factors
        random-int range round srange strange-int strange-int-list tidy-number times times-by
        to-base to-comma-number
    """,
    "chains": """
        append-column follow-sequence next predict-whats-next predict-whats-next-skip print-sequence
        random-column recall-sentence recall-sequence
    """,
    "coefficients": """
        Gaussian absolute-noise apply-value apply-weights cos inhibition log log+1 normalize
        pop-float propagate push-float random rank relative-noise rescale sin smooth softmax srank
        to-category to-coeff to-number to-value
    """,
    "control": """
        and apply apply-sp assert compile flatten flatten-seq for if not op-for op-if op-sfor op-zip
        or sapply sfor tensor-product value-if wif xor
    """,
    "dates": """
        current-date current-time day-of-the-week display-time sleep
    """,
    "display": """
        bar-chart dump gdump ggraph gmessage long-display plot print print-dot raw-bar-chart
        recursive-dump shout sorted-bar-chart sp-as-list sprint
    """,
    "finding": """
        analogy find-documents like more-like recommend similar-words why why-recommended
    """,
    "graph": """
        exp exp-max find-operators-between find-path-between find-steps-between full-exp inherit
        inherit-path path-op stransitive train-of-thought transitive
    """,
    "grids": """
        digit2sp display-frame display-grid display-map display-patch learn-grid learn-map patch-map
        random-frame sdisplay-patch seq-arc-encoder spatch-map
    """,
    "q_learning": """
        q-learn q-walk
    """,
    "rules": """
        add-learn borrow-from-context clone copy find-inverse learn load-file map ops rel-kets
        relevant-kets rename seq-learn starts-with supported-ops unlearn
    """,
    "selection": """
        drop drop-above drop-below filter not-filter pick pick-an-element-from pick-elt sdrop select
        spick-elt sselect such-that such-that-and such-that-or top weighted-pick-elt where
    """,
    "sequences": """
        not-read not-sread read scompress seq2sp sexp sidx smap smap-window sp2seq spike-merge sread
        sread-range swrite swrite-range write
    """,
    "sets": """
        XOR addition catalytic-reaction common complement consume-reaction exclude find-unique
        intersection intn inverse is-mbr is-subset mbr multiply op-sum op-union
        parallel-sum-sequences process-catalytic-reaction process-reaction subset sum transform
        union
    """,
    "sigmoids": """
        NOT ReLU abs binary-filter ceiling clean decrement floor increment invert max-filter
        not-binary-filter not-threshold-filter pos set-to sigmoid-dec sigmoid-in-range sigmoid-inc
        sigmoid-max sigmoid-min sqrt square subtraction-invert threshold-filter xor-filter
    """,
    "similarity_measures": """
        apply-normed-frequency-class bhattacharyya bhattacharyya-distance equal fast-simm
        frequency-class grid-simm is-equal is-exactly-equal ket-nfc ket-simm ket-wsimm natural-simm
        normed-frequency-class seqn-simm silent-simm similar-grid simm strict-simm subseqn-extract
        unscaled-simm weighted-simm word-distance wsimm
    """,
    "similarity_search": """
        active-buffer average-categorize categorize equal-input explain fast-explain find-topic
        guess-ket guess-operator natural-similar-input predict self-similar similar similar-input
        simm-add star-equal-input strict-similar-input unscaled-similar-input
    """,
    "sorting": """
        coeff-sort ket-sort natural-sort reverse rotate-left rotate-right shuffle sort-by sreverse
        srotate-left srotate-right sshuffle
    """,
    "tables": """
        gtable matrix merged-matrix naked-matrix rank-table sp-propagate strict-rank-table
        strict-table table tidy-table transpose-table vector
    """,
    "templates": """
        TM-compress-stars TM-extract-text TM-generate TM-ket-hash TM-learn-patches
        TM-learn-sentences TM-ngram-partition TM-sequence-hash interpolate process
    """,
    "text": """
        cat-depth category-depth delete expand-hierarchy extract-3-tail extract-3-tail-chars
        extract-category extract-head extract-headless extract-tail extract-value
        find-leading-category has-prefix has-suffix hash insert insert-string int-coeffs-to-word
        ket-hash ket-length letter-ngrams list-to-words lower-case merge-labels ngrams one-gram read
        read-text remove-leading-category remove-prefix remove-suffix rename-kets replace rewrite
        select-chars smerge spell split ssplit string-replace substitute substring-position to-lower
        to-upper upper-case word-ngrams words-to-list
    """,
}


# A program may make up thousands of names, and nearly none of them is here.
_NAMES = frozenset(" ".join(NAMES_BY_MODULE.values()).split())


def _declare(name: str | None) -> None:
    """Import the modules that declare this name, or with None all of them."""
    for module, names in NAMES_BY_MODULE.items() if name is None or name in _NAMES else ():
        if name is None or name in names.split():
            import_module(f"{__name__}.{module}")


REGISTRY.declare = _declare
