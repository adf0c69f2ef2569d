(namespace_declaration name: (_) @namespace body: (_) @body)
(file_scoped_namespace_declaration name: (_) @namespace)
(class_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(record_declaration name: (_) @name) @definition.struct
(enum_declaration name: (_) @name) @definition.enum
(interface_declaration name: (_) @name) @definition.protocol
(delegate_declaration name: (_) @name) @definition.protocol
(delegate_declaration type: (_) @type parameters: (_) @definition.function @named.Invoke @modifier.implied)
(base_list (_) @supertype)
(class_declaration (parameter_list) @definition.constructor @modifier.primary)
(struct_declaration (parameter_list) @definition.constructor @modifier.primary)
(record_declaration (parameter_list) @definition.constructor @modifier.primary)
(constructor_declaration name: (_) @name) @definition.constructor
(method_declaration returns: (_) @type name: (_) @name body: (arrow_expression_clause)? @value) @definition.function
(local_function_statement type: (_) @type name: (_) @name) @definition.function
(property_declaration type: (_) @type name: (_) @name accessors: (_)? @body value: (_)? @value) @definition.property
(indexer_declaration type: (_) @type) @definition.function @named.__getitem__
(lambda_expression body: (_) @value) @definition.lambda
(anonymous_method_expression) @definition.lambda
(type_parameter name: (_) @name) @binding.generic
(type_parameter_constraints_clause (identifier) @name (type_parameter_constraint type: (_) @type)) @binding.generic

[(block) (using_statement) (switch_section) (switch_expression_arm) (operator_declaration) (conversion_operator_declaration)] @scope
[(for_statement) (foreach_statement) (while_statement) (do_statement)] @scope.loop
(catch_clause) @scope.catch

(parameter (modifier) @_word @modifier.this name: (_) @name (#eq? @_word "this")) @binding.parameter
(parameter type: (_)? @type name: (_) @name "="? @modifier.optional) @binding.parameter
(parameter_list type: (_) @type name: (_) @name @binding.parameter @modifier.variadic @modifier.list)
(implicit_parameter) @name @binding.parameter
(variable_declaration type: (_) @type (variable_declarator . (_) @name (_)? @value .)) @declaration
(enum_member_declaration name: (_) @name) @binding.property @modifier.case
(foreach_statement type: (_)? @type left: (_) @name right: (_) @value.element) @binding.local
(catch_declaration type: (_) @type name: (_) @name) @binding.local
(declaration_pattern type: (_) @type name: (_) @name) @binding.local
(declaration_expression type: (_) @type name: (_) @name) @binding.local

(return_statement (_) @return)
[(invocation_expression) (object_creation_expression) (implicit_object_creation_expression) (constructor_initializer)] @call
(attribute_list) @attribute
(documentation_comment) @comment
(using_directive) @import

(throw_statement (_) @subject) @construct.raise
(throw_expression (_) @subject) @construct.raise
(lock_statement ["this" (identifier) (member_access_expression)] @subject) @construct.lock
(await_expression) @construct.await
(variable_declaration type: (implicit_type) @construct.var)
(local_declaration_statement (variable_declaration type: [(identifier) (generic_name) (predefined_type)] @construct.typed-local))
