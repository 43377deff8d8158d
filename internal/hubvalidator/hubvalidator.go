// Package hubvalidator runs the validators that OperatorHub.io and OpenShift's community hub run with
// "operator-sdk bundle validate". It leaves out the multi-architecture validator, which pulls images.
package hubvalidator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	apierrors "github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
)

// Problem is an error or a warning of a validator.
type Problem struct {
	// Message leaves out the CSV's name, so that a problem reads the same in every release.
	Message string
	// Hint is empty unless the validators have crashed.
	Hint    string
	IsError bool
}

// objectNames matches the parts of a validator's message that name an object.
var objectNames = regexp.MustCompile(`"[^"]*"|\S+, Kind=\S+`)

// Pattern is the same for the problems that differ in nothing but the object that they name.
func (p Problem) Pattern() string { return objectNames.ReplaceAllString(p.Message, "") }

// Options say what a bundle is validated for.
type Options struct {
	// Kubernetes, if it is not empty, is a version that must still serve the bundle's APIs.
	Kubernetes string
	// Listing adds the validators of what a hub shows, such as the provider, icon and categories.
	Listing bool
	// CRDResults holds what operator-framework's validator of CRDs has found.
	// That is slow and most releases repeat their CRDs, so the caller runs it.
	CRDResults []apierrors.ManifestResult
}

// Run validates one bundle, and returns its problems in the order of their messages.
func Run(b *manifests.Bundle, opts Options) (problems []Problem) {
	defer func() {
		// Some validators panic on an empty list, such as "icon: []".
		if cause := recover(); cause != nil {
			problems = []Problem{{
				Message: fmt.Sprintf("operator-framework's validators crash on this bundle: %v", cause),
				Hint:    "look for a list in the CSV that is present but empty",
				IsError: true,
			}}
		}
	}()
	validators := interfaces.Validators{
		validation.ClusterServiceVersionValidator,
		validation.BundleValidator,
		validation.AlphaDeprecatedAPIsValidator,
		validation.GoodPracticesValidator,
	}
	if opts.Listing {
		validators = append(validators,
			validation.OperatorHubV2Validator,
			validation.StandardCapabilitiesValidator,
			validation.StandardCategoriesValidator,
		)
	}
	results := slices.Concat(
		opts.CRDResults,
		validators.Validate(b.CSV, b, map[string]string{"k8s-version": opts.Kubernetes}),
		validation.ObjectValidator.Validate(b.ObjectsToValidate()...),
	)
	for _, result := range results {
		for _, found := range slices.Concat(result.Errors, result.Warnings) {
			problems = append(problems, problemOf(b.CSV.Name, found))
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return strings.Compare(a.Message, b.Message) })
	return problems
}

func problemOf(csvName string, found apierrors.Error) Problem {
	message := strings.TrimPrefix(found.Detail, "("+csvName+") ")
	if found.Field != "" && !strings.Contains(message, found.Field) {
		message = found.Field + ": " + message
	}
	if value, ok := found.BadValue.(fmt.Stringer); ok && !strings.Contains(message, value.String()) {
		message += ": " + value.String()
	}
	return Problem{Message: strings.Join(strings.Fields(message), " "), IsError: found.Level == apierrors.LevelError}
}
