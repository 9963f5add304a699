-- Checks: assert lines that test a library's rules.
-- sdb run checks.sw stops at the first that fails, and exits with status 1.
|context> => |context: checks>

loans |Nell> => |Emma> + |Kim>
loans |Theo> => |Dracula>
days-out |Emma> => |30>
days-out |Kim> => |4>
days-out |Dracula> => |21>

overdue |*> #=> where(days-out |_self> > |21>) loans |_self>
may-borrow |*> #=> overdue |_self> == |>

-- With two values, they must be equal as for ==. The order of a sum does not matter.
assert(loans |Nell>, |Kim> + |Emma>)
assert(overdue |Nell>, |Emma>)
assert(days-out overdue |Nell>, |30>)

-- Test the edges too: a book on its last day, and a reader with no loans.
assert(overdue |Theo>, |>)
assert(overdue |Uma>, |>)

-- With one value, it must be true.
assert(may-borrow |Theo>)
assert(not may-borrow |Nell>)
