-- Recursion: rules that call themselves, with plain rules as base cases.
|context> => |context: recursion>

factorial |0> => |1>
factorial |*> #=> arithmetic(|_self>, |*>, factorial minus[1] |_self>)

-- The arrow !=> remembers each answer, so no Fibonacci number is worked out twice.
fib |0> => |0>
fib |1> => |1>
fib |*> !=> arithmetic(fib minus[1] |_self>, |+>, fib minus[2] |_self>)

-- Whole numbers in labels are exact at any size.
factorial |25>
fib |100>
fib sp2seq range(|1>, |8>)
