(throw_statement (_) @subject) @construct.raise
(new_expression "new" @construct.new)
