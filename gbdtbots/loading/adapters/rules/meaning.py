"""The last step of the translation, after which compiled code gives Python's result or raises an error.

Whatever it raises, the interpreter then runs the same batch. So a guard that is too careful costs only time.
"""

import ast

from gbdtbots.loading.adapters.rules import flow, generators
from gbdtbots.loading.adapters.rules.effects import Program
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.operators import Operators
from gbdtbots.loading.adapters.rules.stores import Stores


def keep_pythons_meaning(namespace: Namespace) -> None:
    program = Program(namespace.functions)
    functions = [function for function in namespace.functions if not function.is_ours]
    risky = {function: generators.risky_statements(function, program, namespace) for function in functions}
    for function in functions:
        definition = function.definition
        loops = [node for node in ast.walk(definition) if flow.may_be_endless(node, namespace)]
        Stores(function, program, namespace, risky[function]).generic_visit(definition)
        Operators(function, namespace).generic_visit(ast.fix_missing_locations(definition))
        flow.guard_unassigned(function, namespace)
        flow.limit_rounds(function, loops, namespace)
        ast.fix_missing_locations(definition)
    flow.limit_depth(program, namespace)
