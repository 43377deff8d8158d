package yamljson

// Index speeds up walks over one JSON value. It maps the first byte of each long object or array near the top
// to its length. Without it, a walk scans such a value once for every level above it.
type Index map[*byte]int

// indexedLength is the length of the shortest value that an [Index] holds.
const indexedLength = 256

// NewIndex indexes the top levels of data, which must be valid JSON.
func NewIndex(data []byte, levels int) Index {
	index := Index{}
	starts := make([]int, levels)
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i) - 1
		case '{', '[':
			if depth < levels {
				starts[depth] = i
			}
			depth++
		case '}', ']':
			depth--
			if depth < levels && i-starts[depth] >= indexedLength {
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
