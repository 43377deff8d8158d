package scaffold

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const placeholderImage = "registry.example.com/{package}-bundle:v{version}"

// builder collects the parts of the new matrix. It writes text and not YAML nodes, so that it controls the
// layout and the comments. Each list of rows holds the YAML of its items.
type builder struct {
	// file is where the matrix will be written.
	file, pkg, image string
	bundles          []string
	operand          axis.Axis
	// guessGranularity is set if the options do not say whether the operand goes by minor or major version.
	guessGranularity bool
	// support is the support rows about the operand, and platformSupport is those about Kubernetes and OpenShift.
	support, platformSupport []string
	streams                  []string
	// supportFrom is the rows that say where the bundles list their versions.
	supportFrom []string
	// readsOperand is set if supportFrom has a place for the operand, and hasOneVersion if that never lists more.
	readsOperand, hasOneVersion bool
	// follows is the sources that the matrix takes its streams from.
	follows []string

	// These fields become the matrix's selector.
	field             string
	installs, integer bool
	suppliesDefault   bool
	kinds             []string
	// defaultImages alternates between a component and its image.
	defaultImages []string

	// proposedAvoid is the releases that imported notes advise against. It is written as a comment.
	proposedAvoid  version.Set
	eol            version.Set
	channels       []string
	defaultChannel string
	deprecated     string
	embeds         bool
	// addsChannels is set if channels includes the rule for a channel per line of the operand.
	addsChannels bool

	// These fields are set only if a published catalog is adopted.
	published string
	targets   []string
	// unlisted is the set of releases that no published channel has.
	unlisted string

	notes []diag.Finding
}

func newBuilder(opts Options, h history, t imports) *builder {
	b := &builder{
		file:             cmp.Or(opts.File, filepath.Join(matrix.Folder, h.pkg+".yaml")),
		pkg:              h.pkg,
		image:            cmp.Or(opts.Image, publishedImage(h)),
		operand:          operandWithDefaults(opts.Operand),
		guessGranularity: opts.Operand.By == "",
		field:            cmp.Or(strings.TrimPrefix(opts.Field, "."), matrix.DefaultField),
		notes:            slices.Clone(h.warnings),
	}
	for _, ref := range h.refs {
		b.bundles = append(b.bundles, scalar(b.relativeIfLocal(ref)))
	}
	if len(b.bundles) == 0 && !h.adopted && t.template == nil {
		b.bundles = []string{scalar(b.relative(defaultBundles))}
		b.addTodo("no bundles were given", "point bundles at the package's bundles")
	}
	if b.image == "" {
		b.image = strings.ReplaceAll(placeholderImage, "{package}", h.pkg)
		b.addTodo("image is a placeholder", "set it to where the bundle images are pushed")
	}
	return b
}

// operandWithDefaults fills in what the options leave out from the built-in axis of that name.
func operandWithDefaults(operand axis.Axis) axis.Axis {
	builtin := axis.Builtin(cmp.Or(strings.ToLower(operand.Name), axis.Istio))
	operand.Name = builtin.Name
	operand.Title = cmp.Or(operand.Title, builtin.Title)
	operand.By = cmp.Or(operand.By, builtin.By)
	operand.Step = builtin.Step
	return operand
}

// declaresOperand reports whether the matrix needs the key axes, because its operand is not the default one.
func (b *builder) declaresOperand() bool { return b.operand != axis.Builtin(axis.Istio) }

// relativeIfLocal is [builder.relative] for a reference that may be an image, which it leaves as it is.
func (b *builder) relativeIfLocal(ref string) string {
	path, _, _ := strings.Cut(ref, published.TargetPlaceholder)
	if _, err := os.Stat(cmp.Or(path, ".")); err != nil {
		return ref
	}
	return b.relative(ref)
}

// relative returns a path relative to the matrix's folder. An absolute path that is far from that folder
// stays absolute. Links are not followed, because the matrix's reader resolves ".." by name too.
func (b *builder) relative(path string) string {
	from, fromErr := filepath.Abs(filepath.Dir(b.file))
	to, toErr := filepath.Abs(path)
	if fromErr != nil || toErr != nil {
		return filepath.ToSlash(path)
	}
	relative, err := filepath.Rel(from, to)
	isFar := strings.HasPrefix(relative, filepath.Join("..", ".."))
	if err != nil || filepath.IsAbs(path) && isFar {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(relative)
}

// publishedImage infers the pattern of bundle images from the newest published one. It returns "" if
// no bundle has been published.
func publishedImage(h history) string {
	for _, release := range slices.Backward(h.releases) {
		parts := registry.Split(h.imageOf(release))
		if parts.Repository == "" {
			continue
		}
		parts.Digest = ""
		if stem, found := strings.CutSuffix(parts.String(), release.Version.String()); found {
			return stem + "{version}"
		}
		return parts.Repository + ":v{version}"
	}
	return ""
}

// addTodo notes something that the user still has to decide or check.
func (b *builder) addTodo(message, hint string) {
	b.notes = append(b.notes, diag.Finding{
		Severity: diag.Info,
		Message:  message,
		Hint:     hint,
		Position: diag.Position{File: b.file},
	})
}

// warnNotCarried warns that something in the sources is not in the matrix.
func (b *builder) warnNotCarried(at diag.Position, message, hint string) {
	b.notes = append(b.notes, notCarried(at, message, hint))
}

func notCarried(at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{Rule: diag.RuleNotCarried, Severity: diag.Warning, Message: message, Hint: hint, Position: at}
}
