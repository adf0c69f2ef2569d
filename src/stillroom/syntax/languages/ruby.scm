(class name: (_) @opened) @definition.class
(module name: (_) @opened) @definition.class @modifier.module
(assignment left: (constant) @name right: (call receiver: (constant) @extends block: (_) @definition.class) (#match? @definition.class "\\bdef "))
(method name: (_) @name (#eq? @name "initialize")) @definition.constructor
(method name: (_) @name body: (_)? @body) @definition.function
(singleton_method name: (_) @name body: (_)? @body) @definition.function @modifier.static
(method body: (body_statement) @statements)
(singleton_method body: (body_statement) @statements)
(method "=" body: (_) @value) @definition.function
(singleton_class body: (_) @attribute.static)
(call !receiver method: (identifier) @_word arguments: (_ . (simple_symbol) @helper) block: (_) @definition.function (#any-of? @_word "let" "let!" "subject"))
[(block) (do_block)] @definition.lambda
(do_block body: (_) @statements)
(block_body) @statements
(superclass (_) @supertype)
(body_statement (call !receiver method: (identifier) @directive arguments: (_) @listed
  (#match? @directive "^(include|prepend|extend|attr_reader|attr_writer|attr_accessor)$")))
(body_statement (identifier) @visibility (#any-of? @visibility "private" "protected"))
(alias name: (_) @name alias: (_) @alias) @aliased

[(while) (until) (for)] @scope.loop
(rescue) @scope.catch

(method_parameters (identifier) @name @binding.parameter)
(block_parameters [(identifier) (destructured_parameter)] @name @binding.parameter)
(lambda_parameters (identifier) @name @binding.local)
(optional_parameter name: (_) @name value: (_) @value) @binding.parameter
(keyword_parameter name: (_) @name value: (_)? @value) @binding.parameter
(splat_parameter name: (_) @name) @binding.parameter @modifier.variadic
(hash_splat_parameter name: (_) @name) @binding.parameter @modifier.variadic
(block_parameter name: (_) @name) @binding.parameter @modifier.optional
(assignment left: [(identifier) (left_assignment_list)] @name right: (_) @value) @binding.local
(operator_assignment left: (identifier) @name "||=" right: (_) @value) @binding.local
(assignment left: (constant) @name right: (_) @value) @binding.variable
(assignment left: [(instance_variable) (class_variable)] @name right: (_) @value) @binding.property @modifier.assigned
(operator_assignment left: [(instance_variable) (class_variable)] @name "||=" right: (_) @value) @binding.property @modifier.assigned
(for pattern: (_) @name value: (in (_) @value.element)) @binding.local
(rescue exceptions: (_)? @type variable: (_ (_) @name)) @binding.local

(return (argument_list . (_) @return .))
[(call) (super)] @call
(identifier) @word
(comment) @comment
