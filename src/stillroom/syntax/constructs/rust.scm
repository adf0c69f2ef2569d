(try_expression "?" @construct.try)
(unsafe_block) @construct.unsafe
