(type_definition type: (struct_specifier !name body: (_) @body) declarator: (type_identifier) @name) @definition.struct
(type_definition type: (enum_specifier !name body: (_) @body) declarator: (type_identifier) @name) @definition.enum
(type_definition type: (_) @type declarator: (_) @aliased) @definition.alias
(struct_specifier name: (_)? @record body: (_)) @definition.struct
(union_specifier name: (_)? @record body: (_)) @definition.struct
(enum_specifier name: (_) @record body: (_)) @definition.enum
(function_definition type: (_)? @type declarator: (_) @declarator) @whole
(declaration type: (_)? @type declarator: (_) @declarator) @whole
(field_declaration type: (_) @type declarator: (_) @declarator) @whole
(preproc_function_def name: (_) @name parameters: (_) value: (_)? @body) @macro

(compound_statement) @scope
(function_declarator declarator: (parenthesized_declarator) parameters: (_) @scope)
(parameter_declaration (abstract_function_declarator) @scope)
[(for_statement) (while_statement) (do_statement)] @scope.loop

(parameter_declaration) @parameter
(preproc_params (identifier) @name @binding.parameter @modifier.optional)
(preproc_params ")" @binding.parameter @modifier.variadic)

(call_expression) @call
(comment) @comment
(preproc_include path: [(string_literal) (system_lib_string)] @module) @import
