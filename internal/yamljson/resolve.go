package yamljson

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// meaning is what YAML 1.1 makes of an unquoted scalar.
type meaning int

const (
	isText meaning = iota
	isNull
	isTrue
	isFalse
	isInteger // already spelt as in JSON
	isNumber  // in any other spelling
	isUnknown // left to the full route
)

func resolve(plain []byte) meaning {
	if len(plain) <= len("-.inf") {
		switch string(plain) {
		case "", "~", "null", "Null", "NULL":
			return isNull
		case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return isTrue
		case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return isFalse
		case "<<", ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
			return isUnknown
		}
	}
	if c := plain[0]; !isDigit(c) && c != '-' && c != '+' && c != '.' {
		return isText
	}
	return resolveNumber(plain)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func resolveNumber(plain []byte) meaning {
	digits := bytes.TrimPrefix(plain, []byte("-"))
	allDigits := len(digits) > 0 && len(bytes.TrimLeft(digits, "0123456789")) == 0
	switch {
	case allDigits && len(digits) <= 18 && (digits[0] != '0' || len(plain) == 1):
		return isInteger
	case len(bytes.TrimLeft(plain, "0123456789abcdefABCDEFxXoO_+-.")) > 0, bytes.Count(plain, []byte(".")) > 1:
		return isText
	case bytes.ContainsAny(plain, "_") || bytes.HasPrefix(digits, []byte("0b")):
		return isUnknown
	}
	if _, ok := appendNumber(nil, plain); ok {
		return isNumber
	}
	return isText
}

// appendNumber reports whether plain, which has no underscore, is a number.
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
