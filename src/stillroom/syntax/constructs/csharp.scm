(throw_statement (_) @subject) @construct.raise
(throw_expression (_) @subject) @construct.raise
(lock_statement ["this" (identifier) (member_access_expression)] @subject) @construct.lock
(await_expression) @construct.await
(variable_declaration type: (implicit_type) @construct.var)
(local_declaration_statement (variable_declaration type: [(identifier) (generic_name) (predefined_type)] @construct.typed-local))
