(package_declaration [(identifier) (scoped_identifier)] @namespace)
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.struct
(enum_declaration name: (_) @name) @definition.enum
(interface_declaration name: (_) @name) @definition.protocol
(annotation_type_declaration name: (_) @name) @definition.protocol
(object_creation_expression type: (_) @extends (class_body) @definition.object)
(enum_constant body: (_) @definition.object)
(superclass (_) @supertype)
(type_list (_) @supertype)
(method_declaration type: (_) @type name: (_) @name) @definition.function
(annotation_type_element_declaration type: (_) @type name: (_) @name) @definition.function
(constructor_declaration name: (_) @name) @definition.constructor
(compact_constructor_declaration name: (_) @name) @definition.constructor
(lambda_expression) @definition.lambda
(lambda_expression body: (expression) @value) @definition.lambda
(cast_expression type: (_) @extends value: (lambda_expression) @definition.lambda)
(type_parameter (type_identifier) @name (type_bound . (_) @type)?) @binding.generic

[(block) (try_with_resources_statement) (switch_rule)] @scope
[(for_statement) (enhanced_for_statement) (while_statement)] @scope.loop
(catch_clause) @scope.catch

(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name) @binding.method))
(formal_parameter name: (_) @name dimensions: (_) @type) @binding.parameter
(formal_parameter type: (_) @type name: (_) @name) @binding.parameter
(spread_parameter (_) @type . (variable_declarator name: (_) @name)) @binding.parameter @modifier.variadic
(lambda_expression parameters: (identifier) @name @binding.parameter)
(inferred_parameters (identifier) @name @binding.parameter)
(field_declaration type: (_) @type declarator: (_ name: (_) @name value: (_)? @value)) @binding.property
(constant_declaration type: (_) @type declarator: (_ name: (_) @name value: (_)? @value)) @binding.property
(enum_constant name: (_) @name) @binding.property @modifier.case
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @name value: (_)? @value)) @binding.local
(resource type: (_) @type name: (_) @name value: (_) @value) @binding.local
(enhanced_for_statement type: (_) @type name: (_) @name value: (_) @value.element) @binding.local
(catch_formal_parameter (catch_type) @type name: (_) @name) @binding.local
(instanceof_expression right: (_) @type name: (_) @name) @binding.local
(type_pattern . (_) @type (identifier) @name) @binding.local

(return_statement (_) @return)
(lambda_expression body: (block (throw_statement) @return))
[(method_invocation) (object_creation_expression) (explicit_constructor_invocation)] @call
[(annotation) (marker_annotation)] @attribute
(block_comment) @comment
(import_declaration "static"? @modifier.static [(identifier) (scoped_identifier)] @module (asterisk)? @everything) @import

(throw_statement (_) @subject) @construct.raise
(catch_clause (catch_formal_parameter (catch_type) @subject)) @construct.catch
(synchronized_statement (parenthesized_expression) @subject) @construct.lock
(assert_statement) @construct.assert
