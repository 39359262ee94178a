package expr

// Condition is a compiled boolean expression, such as `self.status.brokers >= 3`. It is safe for concurrent use.
type Condition struct {
	*expression
}

// String returns the expression as it was written.
func (c *Condition) String() string { return c.source }

// Eval evaluates the condition. Its errors never quote the variables' values, which may be secret.
func (c *Condition) Eval(variables map[string]any) (bool, error) {
	value, _, err := c.program.Eval(variables)
	if err != nil {
		return false, redactError(err, c.source)
	}
	result, ok := value.Value().(bool)
	if !ok {
		return false, ErrNotBool
	}
	return result, nil
}
