(class_declaration name: (_) @name) @definition.class
(abstract_class_declaration name: (_) @name) @definition.class
(class name: (_)? @name) @definition.class
(interface_declaration name: (_) @name) @definition.protocol
(enum_declaration name: (_) @name) @definition.enum
(type_alias_declaration name: (_) @name value: (_) @type @body) @definition.alias
(internal_module name: (identifier) @name) @definition.namespace
[(object) (object_type)] @definition.object
(extends_clause) @supertype
(implements_clause (_) @supertype)
(extends_type_clause type: (_) @supertype)

(method_definition name: (property_identifier) @name (#eq? @name "constructor")) @definition.constructor
(method_definition name: (_) @name return_type: (_)? @type) @definition.function
(method_signature name: (_) @name return_type: (_)? @type) @definition.function
(abstract_method_signature name: (_) @name return_type: (_)? @type) @definition.function
(function_declaration name: (_) @name return_type: (_)? @type) @definition.function
(generator_function_declaration name: (_) @name return_type: (_)? @type) @definition.function
(function_signature name: (_) @name return_type: (_)? @type) @definition.function @modifier.signature
(class_body (method_signature) @definition.function @modifier.signature)
(call_signature return_type: (_)? @type) @definition.lambda @modifier.call
(arrow_function return_type: (_)? @type body: (_) @value) @definition.lambda
(function_expression return_type: (_)? @type) @definition.lambda
(generator_function) @definition.lambda
(function_type return_type: (_) @type) @definition.lambda
(type_parameter name: (_) @name constraint: (_)? @type value: (_)? @value) @binding.generic

(if_statement (statement_block) @scope)
(else_clause (statement_block) @scope)
(try_statement (statement_block) @scope)
(statement_block (statement_block) @scope)
(switch_case (statement_block) @scope)
[(construct_signature) (constructor_type)] @scope
[(for_statement) (for_in_statement) (while_statement)] @scope.loop
(catch_clause) @scope.catch

(required_parameter [(accessibility_modifier) "readonly"] pattern: (_) @name) @binding.parameter @modifier.field
(required_parameter pattern: (rest_pattern (_) @name) type: (_)? @type) @binding.parameter @modifier.variadic @modifier.list
(required_parameter pattern: [(identifier) (object_pattern) (array_pattern)] @name type: (_)? @type value: (_)? @value) @binding.parameter
(required_parameter pattern: (this) @name type: (_) @type) @binding.local
(optional_parameter pattern: (_) @name type: (_)? @type) @binding.parameter @modifier.optional
(arrow_function parameter: (_) @name @binding.parameter)
(catch_clause parameter: (_) @name @binding.local)
(for_in_statement left: (_) @name "of" right: (_) @value.element) @binding.local
(for_in_statement left: (_) @name "in") @binding.local
(variable_declarator name: (_) @name type: (_)? @type value: (_)? @value) @binding.variable
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @binding.property
(property_signature name: (_) @name type: (_)? @type) @binding.property
(index_signature type: (_) @type) @binding.property @named.__getitem__
(pair key: (property_identifier) @name value: [(identifier) (member_expression) (call_expression) (new_expression) (arrow_function) (function_expression) (object) (as_expression) (array)] @value) @binding.property
(object (shorthand_property_identifier) @name @value @binding.property)
(object (spread_element (_) @supertype))
(assignment_expression left: (member_expression object: (this)) @name right: (_) @value) @binding.variable
(program (expression_statement (assignment_expression left: (_) @_left right: (_) @value) @binding.variable @named.default @modifier.export) (#eq? @_left "module.exports"))
(program (expression_statement (assignment_expression left: (member_expression object: (_) @_left property: (_) @name) right: (_) @value) @binding.variable @modifier.export) (#any-of? @_left "exports" "module.exports"))

(if_statement
  condition: (_ (binary_expression left: (identifier) @name "instanceof" right: (_) @type))
  consequence: (statement_block) @binding.local @within)

(export_statement value: (_) @value) @binding.variable @named.default @modifier.export
(export_statement declaration: (_) @attribute.export)
(export_statement "default" declaration: (_) @attribute.default)

(return_statement (_) @return)
[(call_expression) (new_expression)] @call
(decorator) @attribute
(comment) @comment
(import_statement) @import
(export_statement (export_clause) !source) @import
(export_statement source: (_)) @import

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
