"""Compiles `if`, `while`, `for` and `sfor` blocks. A loop is a Python loop, and uses no stack."""

from collections.abc import Callable, Sequence

from semantic_db.evaluator.expressions import Code, ExpressionCompiler, Frame
from semantic_db.syntax import tree
from semantic_db.values.kets import EMPTY, Value, each_ket, ket, sequence
from semantic_db.values.truth import holds

CompileLines = Callable[[Sequence[tree.Statement]], Code]


def compile_block(compiler: ExpressionCompiler, block: tree.Block, lines: CompileLines) -> Code:
    run = lines(block.statements)
    if isinstance(block, tree.For):
        return _for(compiler, block, run)
    condition = compiler.machine.watched_expression(block, compiler.expression(block.condition))
    if isinstance(block, tree.If):
        otherwise = lines(block.otherwise or ())
        return lambda frame: run(frame) if holds(condition(frame)) else otherwise(frame)

    def repeat(frame: Frame) -> Value:
        while holds(condition(frame)):
            run(frame)
        return EMPTY

    return repeat


def _for(compiler: ExpressionCompiler, block: tree.For, run: Code) -> Code:
    evaluate = compiler.machine.watched_expression(block, compiler.expression(block.items))
    learn = compiler.machine.learn
    op, label = block.binding

    def visit(frame: Frame) -> Value:
        value = evaluate(frame)
        if block.keyword == "for":
            items = (ket(*term) for term in each_ket(value))
        else:
            items = (sequence([kets]) for kets in value)
        for item in items:
            learn(op, label, item, ":=>")
            run(frame)
        return EMPTY

    return visit
