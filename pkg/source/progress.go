package source

import (
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

func (o Options) startProgress(image string, size int64) func(done int64) {
	if o.Progress == nil {
		return func(int64) {}
	}
	return o.Progress(image, size)
}

// countedImage is an image that reports how much of its layers has been downloaded.
type countedImage struct {
	v1.Image
	done, size int64
	report     func(done int64)
}

func countBytes(image v1.Image, start func(size int64) func(done int64)) (*countedImage, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	counted := &countedImage{Image: image}
	for _, layer := range manifest.Layers {
		counted.size += layer.Size
	}
	counted.report = start(counted.size)
	return counted, nil
}

func (c *countedImage) finish() { c.report(c.size) }

func (c *countedImage) Layers() ([]v1.Layer, error) {
	layers, err := c.Image.Layers()
	for i := 0; err == nil && i < len(layers); i++ {
		layers[i], err = partial.CompressedToLayer(countedLayer{layers[i], c})
	}
	return layers, err
}

// Write counts bytes that have arrived.
func (c *countedImage) Write(data []byte) (int, error) {
	c.done = min(c.done+int64(len(data)), c.size)
	c.report(c.done)
	return len(data), nil
}

type countedLayer struct {
	partial.CompressedLayer
	counter io.Writer
}

func (l countedLayer) Compressed() (io.ReadCloser, error) {
	stream, err := l.CompressedLayer.Compressed()
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(stream, l.counter), stream}, nil
}
