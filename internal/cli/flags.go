package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("use " + strings.Join(c.allowed, " or "))
	}
	c.value = value
	return nil
}

// duration is a flag for a span of time that is not negative. Unset, it is nil.
type duration struct {
	value *time.Duration
}

func (*duration) Type() string { return "duration" }

func (d *duration) String() string {
	if d.value == nil {
		return ""
	}
	return d.value.String()
}

func (d *duration) Set(text string) error {
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return errors.New("use a duration such as 30s or 5m")
	}
	d.value = &value
	return nil
}

// bound returns a context that ends with errTimeout after the duration, unless that is unset or 0.
func (d *duration) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if d.value == nil || *d.value == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, *d.value, errTimeout)
}

// releaseNumber is a flag for the number of a Release or Run. Unset, it is 0.
type releaseNumber int32

func (*releaseNumber) Type() string     { return "N" }
func (n *releaseNumber) String() string { return strconv.Itoa(int(*n)) }

func (n *releaseNumber) Set(text string) error {
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil || value < 1 {
		return errors.New("releases and runs are numbered from 1")
	}
	*n = releaseNumber(value)
	return nil
}
