(throw_statement (_) @subject) @construct.raise
(catch_clause) @construct.catch
(await_expression) @construct.await
"any" @construct.any
"unknown" @construct.unknown
(interface_declaration) @construct.interface
(enum_declaration) @construct.enum
(type_alias_declaration value: (object_type)) @construct.object-type
(type_alias_declaration value: (union_type (literal_type (string)) .)) @construct.literal-union
(for_in_statement "of" @construct.for-of)
(non_null_expression "!" @construct.non-null)
(optional_chain) @construct.optional-chain
(array_type) @construct.bracket-array
(generic_type name: (type_identifier) @construct.generic-array (#eq? @construct.generic-array "Array"))
