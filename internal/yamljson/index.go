package yamljson

// Index holds the lengths of the long objects and arrays near the top of one JSON
// value, by their first bytes. A walk without it passes over each once for every level.
type Index map[*byte]int

const indexedLength, indexedDepth = 256, 4

// NewIndex takes valid JSON.
func NewIndex(data []byte) Index {
	index := Index{}
	var starts [indexedDepth]int
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i) - 1
		case '{', '[':
			if depth < indexedDepth {
				starts[depth] = i
			}
			depth++
		case '}', ']':
			if depth--; depth < indexedDepth && i-starts[depth] >= indexedLength {
				index[&data[starts[depth]]] = i + 1 - starts[depth]
			}
		}
	}
	return index
}

func (x Index) cutValue(data []byte) (value, rest []byte) {
	if len(x) > 0 && len(data) > indexedLength && (data[0] == '{' || data[0] == '[') {
		if end, known := x[&data[0]]; known {
			return data[:end:end], skipSeparators(data[end:])
		}
	}
	return cutValue(data)
}
