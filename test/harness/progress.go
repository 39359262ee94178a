package harness

// Said returns its stderr so far.
func (p *Process) Said() string { return p.stderr.String() }
