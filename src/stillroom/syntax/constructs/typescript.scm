(throw_statement (_) @subject) @construct.raise
(catch_clause) @construct.catch
(await_expression) @construct.await
"any" @construct.any
"unknown" @construct.unknown
(interface_declaration) @construct.interface
(enum_declaration) @construct.enum
(type_alias_declaration value: (object_type)) @construct.object-type
(type_alias_declaration value: (union_type (literal_type (string)) .)) @construct.literal-union
