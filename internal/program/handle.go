package program

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// HandlePath is where a controller serves handles. A token follows it.
const HandlePath = "/v1/handles/"

// Handles is what the URLs of gates are made from.
type Handles struct {
	// URL is the controller's.
	URL string `json:"url,omitempty"`
	// Key is random, and secret.
	Key string `json:"key,omitempty"`
}

func (h Handles) token(gate string) string {
	mac := hmac.New(sha256.New, []byte(h.Key))
	mac.Write([]byte(gate))
	return hex.EncodeToString(mac.Sum(nil))
}

// Of returns the URL of a gate.
func (h Handles) Of(gate string) string {
	return strings.TrimSuffix(h.URL, "/") + HandlePath + h.token(gate)
}

// Fingerprint is what a Release says of a token: enough to know it, and not to learn it.
func Fingerprint(token string) v1alpha1.Digest { return bundle.Sum(token) }

var tokenLike = regexp.MustCompile(`[0-9a-f]{64,}`)

// TokensIn returns the tokens of the gates that a text holds. It needs no program, which only the application's account may read.
func TokensIn(text string, gates []v1alpha1.Gate) []string {
	const length = 2 * sha256.Size
	var tokens []string
	for _, digits := range tokenLike.FindAllString(text, -1) {
		// A token may have digits next to it, as after the %2f of an escaped URL.
		for ; len(digits) >= length; digits = digits[1:] {
			fingerprint := Fingerprint(digits[:length])
			if slices.ContainsFunc(gates, func(g v1alpha1.Gate) bool { return g.Handle == fingerprint }) {
				tokens = append(tokens, digits[:length])
			}
		}
	}
	return tokens
}

// Tokens returns those of the program's gates.
func (p Program) Tokens() []string {
	var tokens []string
	for _, gate := range p.Gates() {
		if gate.Handle != "" {
			tokens = append(tokens, p.Facts.Handles.token(gate.Name))
		}
	}
	return tokens
}

// handleRead is an expression's use of steps.NAME.handle. The gate usually comes later, so it is resolved last.
type handleRead struct {
	field, prefix, name string
	scope               Scope
}

// facts resolves the handles that were read, and returns the facts to store.
func (c *compiler) facts() Facts {
	var gates []string
	for _, task := range c.tasks {
		if task.Gate != nil && task.Gate.Handle != "" {
			gates = append(gates, task.ID)
		}
	}
	for _, read := range c.handleReads {
		id, err := read.prefix+read.name, error(nil)
		if !slices.Contains(gates, id) {
			id, err = Find(read.name, gates)
		}
		if err != nil {
			c.refuse(read.field, "it reads the handle of a gate that has one, and "+err.Error(), "Name a gate with handle: true.")
		}
		read.scope[read.name] = id
	}
	facts := c.Facts
	if len(gates) == 0 {
		facts.Handles = Handles{}
	}
	return facts
}
