(throw_expression (_) @subject) @construct.raise
(unary_expression "!!" @construct.non-null)
(navigation_expression "?." @construct.optional-chain)
