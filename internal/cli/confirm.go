package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"sluice.dev/sluice/internal/cli/view"
)

// confirm asks a question on a terminal, unless it has been answered by a flag, and returns an error unless the answer is yes.
func (env *environment) confirm(ctx context.Context, yes bool, question string) error {
	if yes || !view.IsTerminal(env.In) {
		return nil
	}
	_, _ = fmt.Fprint(env.Err, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(env.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		_, _ = fmt.Fprintln(env.Err)
		return ctx.Err()
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
		return &ending{code: exitBadInput, message: "nothing was changed", next: "Answer y, or pass --yes, to go ahead."}
	}
}
