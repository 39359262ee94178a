package openshift

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// longestRun is OpenShift's limit.
	longestRun = 255
)

var (
	generator = regexp.MustCompile(`\[([^\[\]]+)\]\{(\d+)\}`)
	classes   = map[rune]string{'w': letters + digits + "_", 'd': digits, 'a': letters, 'A': "~!@#$%^&*()-_+={}[]\\|<,>.?/\"';:`"}
)

// generate replaces each [RANGES]{COUNT} with so many random characters. Other text stays.
func generate(expression string) (string, error) {
	var failure error
	value := generator.ReplaceAllStringFunc(expression, func(run string) string {
		match := generator.FindStringSubmatch(run)
		count, _ := strconv.Atoi(match[2])
		alphabet, err := alphabetOf([]rune(match[1]))
		if count < 1 || count > longestRun {
			err = fmt.Errorf("a count must be from 1 to %d", longestRun)
		}
		if err != nil {
			failure = err
			return ""
		}
		var text strings.Builder
		for range count {
			at, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // this reader does not fail
			text.WriteRune(alphabet[at.Int64()])
		}
		return text.String()
	})
	if expression == "" {
		failure = errors.New("it has no from")
	}
	return value, failure
}

func alphabetOf(ranges []rune) ([]rune, error) {
	var alphabet []rune
	for i := 0; i < len(ranges); i++ {
		switch first := ranges[i]; {
		case first == '\\' && i+1 < len(ranges) && classes[ranges[i+1]] != "":
			alphabet, i = append(alphabet, []rune(classes[ranges[i+1]])...), i+1
		case i+2 < len(ranges) && ranges[i+1] == '-':
			last := ranges[i+2]
			if last < first || last > '~' {
				return nil, fmt.Errorf("%c-%c is not a range", first, last)
			}
			for r := first; r <= last; r++ {
				alphabet = append(alphabet, r)
			}
			i += 2
		default:
			alphabet = append(alphabet, first)
		}
	}
	slices.Sort(alphabet)
	return slices.Compact(alphabet), nil
}
