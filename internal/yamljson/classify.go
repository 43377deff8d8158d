package yamljson

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// scalarKind is the type that YAML 1.1 gives an unquoted scalar.
type scalarKind int

const (
	kindText scalarKind = iota
	kindNull
	kindTrue
	kindFalse
	kindInteger // an integer that is written as JSON writes it
	kindNumber  // any other number
	kindUnknown // left to the library
)

// classifyScalar returns the kind of an unquoted scalar.
func classifyScalar(plain []byte) scalarKind {
	if len(plain) <= len("-.inf") {
		switch string(plain) {
		case "", "~", "null", "Null", "NULL":
			return kindNull
		case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return kindTrue
		case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return kindFalse
		case "<<", ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
			return kindUnknown
		}
	}
	if c := plain[0]; !isDigit(c) && c != '-' && c != '+' && c != '.' {
		return kindText
	}
	return classifyNumber(plain)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func classifyNumber(plain []byte) scalarKind {
	digits := bytes.TrimPrefix(plain, []byte("-"))
	allDigits := len(digits) > 0 && len(bytes.TrimLeft(digits, "0123456789")) == 0
	switch {
	case allDigits && len(digits) <= 18 && (digits[0] != '0' || len(plain) == 1):
		return kindInteger
	case len(bytes.TrimLeft(plain, "0123456789abcdefABCDEFxXoO_+-.")) > 0, bytes.Count(plain, []byte(".")) > 1:
		return kindText
	case bytes.ContainsAny(plain, "_") || bytes.HasPrefix(digits, []byte("0b")):
		return kindUnknown
	}
	if _, ok := appendNumber(nil, plain); ok {
		return kindNumber
	}
	return kindText
}

// appendNumber appends the JSON form of a scalar without underscores, and reports whether it is a number.
func appendNumber(out, plain []byte) ([]byte, bool) {
	text := string(plain)
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.AppendInt(out, whole, 10), true
	}
	large, err := strconv.ParseUint(text, 0, 64)
	value := float64(large)
	if err != nil {
		if value, err = strconv.ParseFloat(text, 64); err != nil || !decimal.MatchString(text) {
			return out, false
		}
	}
	data, err := json.Marshal(value)
	if strings.HasPrefix(text, "-") && value == 0 {
		data = []byte("0")
	}
	return append(out, data...), err == nil
}
