(class_declaration "extension" name: (_) @owner) @definition.extension
(class_declaration "struct" name: (_) @name) @definition.struct
(class_declaration "enum" name: (_) @name) @definition.enum
(class_declaration ["class" "actor"] name: (_) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.protocol
(typealias_declaration (type_identifier) @name "=" . (_) @type) @definition.alias
(inheritance_specifier) @supertype
(function_declaration "func" . (_) @name) @definition.function
(function_declaration "->" . (_) @type) @definition.function
(protocol_function_declaration "func" . (_) @name) @definition.function
(protocol_function_declaration "->" . (_) @type) @definition.function
(init_declaration "init" @name) @definition.constructor
(deinit_declaration "deinit" @name) @definition.function
(subscript_declaration "subscript" @name) @definition.function
(subscript_declaration "->" . (_) @type) @definition.function
(property_declaration) @property
(lambda_literal) @definition.lambda
(lambda_literal (statements . (_) @return .))
(type_parameter . (type_identifier) @name (_)? @type) @binding.generic
(inheritance_constraint . (identifier . (_) @name .) (_) @type) @binding.generic
(associatedtype_declaration (type_identifier) @name (_)? @type) @binding.generic

[(if_statement) (switch_entry) (do_statement)] @scope
[(for_statement) (while_statement)] @scope.loop
(catch_block) @scope.catch

(parameter (simple_identifier) @name . ":" (_) @type .) @binding.parameter
(parameter (simple_identifier) @name . ":" (_) @type . "...") @binding.parameter @modifier.variadic
(parameter . (simple_identifier) @label . (simple_identifier) @name) @binding.parameter
((parameter (simple_identifier) @name . ":") @binding.parameter @modifier.optional . "=")
(parameter (simple_identifier) @name . ":" (function_type)) @binding.parameter @modifier.closure
(lambda_parameter (simple_identifier) @name .) @binding.parameter
(lambda_parameter (simple_identifier) @name . ":" (_) @type .) @binding.parameter
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation) @type) @binding.property
(enum_entry name: (simple_identifier) @name) @binding.property @modifier.case
[(guard_statement) (if_statement) (while_statement)] @conditions
(for_statement item: (_) @name collection: (_) @value.element) @binding.local
(switch_pattern) @name @binding.local
(catch_block error: (_) @name @binding.local)

[(call_expression) (constructor_expression)] @call
(attribute) @attribute
[(comment) (multiline_comment)] @comment
(import_declaration (identifier) @module @everything) @import

((try_operator) @construct.try (#not-eq? @construct.try "try!"))
((try_operator) @construct.force-try (#eq? @construct.force-try "try!"))
(as_operator "as?") @construct.optional-cast
(as_operator "as!") @construct.force-cast
(control_transfer_statement (throw_keyword) . (_) @subject) @construct.raise
(existential_type) @construct.any
(type_annotation [(user_type) @construct.bare-error (optional_type (user_type) @construct.bare-error)] (#eq? @construct.bare-error "Error"))
