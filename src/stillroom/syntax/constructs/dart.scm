(throw_expression (_) @subject .) @construct.raise
