package yamljson

// Index speeds up walks over one JSON value. It maps the first byte of each long object or array near the top
// to its length. Without it, a walk scans such a value once for every level above it.
type Index map[*byte]int

// An [Index] holds values of at least indexedLength bytes in the top indexedDepth levels.
const indexedLength, indexedDepth = 256, 4

// NewIndex indexes data, which must be valid JSON.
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
			depth--
			if depth < indexedDepth && i-starts[depth] >= indexedLength {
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
