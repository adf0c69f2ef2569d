(package_header (qualified_identifier) @namespace)
(class_declaration "interface" name: (_) @name) @definition.protocol
(class_declaration name: (_) @name (enum_class_body) @body) @definition.enum
(class_declaration name: (_) @name (class_body)? @body) @definition.class
(object_declaration name: (_) @name (class_body)? @body) @definition.object
(object_literal) @definition.object
(enum_entry (class_body) @definition.object)
(type_alias type: (_) @name (_) @type .) @definition.alias
(delegation_specifier) @inherited
(companion_object (class_body) @attribute.static)
(primary_constructor) @definition.constructor
(secondary_constructor) @definition.constructor
(function_declaration) @function
(property_declaration) @property
[(lambda_literal) (anonymous_function)] @definition.lambda
(lambda_literal (_) @return .)
(type_parameter (identifier) @name (_)? @type) @binding.generic
(type_constraint (identifier) @name (_) @type) @binding.generic

[(block) (when_entry) (when_expression) (getter) (setter) (function_type)] @scope
[(for_statement) (while_statement) (do_while_statement)] @scope.loop
(catch_block) @scope.catch

[(parameter) (class_parameter)] @parameter
(lambda_parameters (_) @name @binding.parameter)
(lambda_parameters (variable_declaration (identifier) (_) @type) @name @binding.parameter)
(enum_entry (identifier) @name) @binding.property @modifier.case
(for_statement [(variable_declaration) (multi_variable_declaration)] @name . (_) @value.element) @binding.local
(catch_block (identifier) @name . (_) @type) @binding.local
(when_subject (variable_declaration) @name (_) @value) @binding.local
(if_expression condition: (is_expression left: (identifier) @name "is" right: (_) @type) . (_) @binding.local @within)
(when_expression (when_subject . (identifier) @name) (when_entry . (type_test "is" (_) @type) . (_) @binding.local @within .))

[(call_expression) (infix_expression) (constructor_delegation_call)] @call
(delegation_specifier (constructor_invocation) @call)
(annotation) @attribute
(block_comment) @comment
(import (qualified_identifier) @module "*"? @everything (identifier)? @alias) @import

(throw_expression (_) @subject) @construct.raise
(unary_expression "!!" @construct.non-null)
(navigation_expression "?." @construct.optional-chain)
