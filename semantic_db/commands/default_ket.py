"""The default ket, which a query at the console is about when it names none."""

from dataclasses import replace

from semantic_db.syntax import tree
from semantic_db.values.kets import Value


def with_default_ket(query: tree.Query, default: Value) -> tree.Query:
    if not default or any(isinstance(node, tree.Ket | tree.SelfKet) for node in tree.walk(query)):
        return query
    operand = tree.Literal(default)

    def given_operands(chain: tree.Chain) -> tree.Chain:
        return tree.Chain(tuple(replace(term, operand=operand) for term in chain.terms))

    return replace(query, expression=tree.map_chains(query.expression, given_operands))
