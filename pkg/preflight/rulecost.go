package preflight

import (
	"crypto/sha256"
	"encoding/json"
	"math"
	"strconv"
	"sync/atomic"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// ruleCost is the API server's estimate for one CEL rule. It is in floating point so that products cannot overflow.
type ruleCost struct {
	once, message float64
	// mostTimes is how often the field fits into a request.
	mostTimes float64
}

// unlimited stands for how often a field occurs in a list or map that has no limit on its size.
const unlimited = -1

// rulesAreAffordable reports whether the CEL rules of each version are surely within the API server's limits on cost,
// singly and together. The validation of a reduced schema cannot tell, since it does not see them all.
func (c *Cache) rulesAreAffordable(spec *crdSpec) bool {
	for _, root := range spec.schemas {
		if c.costOfRules(root, 1, true) > crdvalidation.StaticEstimatedCRDCostLimit {
			return false
		}
	}
	return true
}

// costOfRules adds up the cost of the rules in and below a field that occurs so many times, as the API server does.
// The result is infinite if a rule is too costly by itself, or cannot be compiled.
func (c *Cache) costOfRules(s *schema, times float64, isRoot bool) (total float64) {
	if s == nil || !s.hasRules {
		return 0
	}
	for _, rule := range c.rulesOf(s, isRoot).costs {
		cost := rule.once * times
		if times == unlimited {
			cost = rule.once * rule.mostTimes
		}
		if max(cost, rule.message) > crdvalidation.StaticEstimatedCostLimit {
			return math.Inf(1)
		}
		total += cost + rule.message
	}
	times = s.timesOfChildren(times)
	for _, child := range s.children {
		total += c.costOfRules(child, times, false)
	}
	return total + c.costOfRules(s.values, times, false)
}

// timesOfChildren returns how often each child occurs, for a field that occurs so many times.
func (s *schema) timesOfChildren(times float64) float64 {
	var limit []byte
	switch kind := yamljson.Text(s.keyword("type")); {
	case kind == "array":
		limit = s.keyword("maxItems")
	case kind == "object" && s.values != nil && string(s.values.text) != "null":
		limit = s.keyword("maxProperties")
	default:
		return times
	}
	most, err := strconv.ParseInt(string(limit), 10, 64)
	if err != nil || times == unlimited {
		return unlimited
	}
	return min(times*float64(max(most, 0)), math.MaxUint64)
}

// ruleSet stands for a field's own rules together with the part of its schema that they can see.
// That seldom changes, even where the field does.
type ruleSet struct {
	costs []ruleCost
	// valid is set once the rules have been seen in a valid CRD.
	valid atomic.Bool
}

// fieldAs is a cache key for rules. Those at a schema's root can also see the resource's name and kind.
type fieldAs[T comparable] struct {
	field  T
	isRoot bool
}

func (c *Cache) rulesOf(s *schema, isRoot bool) *ruleSet {
	return c.rulesOfField.get(fieldAs[*schema]{s, isRoot}, func() *ruleSet {
		if s.keyword(rulesKey) == nil {
			return &ruleSet{}
		}
		visible := s.reduced(fieldPlace{}, omitter{field: func(*schema, fieldPlace) bool { return true }})
		return c.ruleSets.get(fieldAs[checksum]{sha256.Sum256(visible), isRoot}, func() *ruleSet {
			return &ruleSet{costs: estimateRules(visible, isRoot)}
		})
	})
}

func estimateRules(text []byte, isRoot bool) (costs []ruleCost) {
	unknown := []ruleCost{{message: math.Inf(1)}}
	var written crdv1.JSONSchemaProps
	var field apiextensions.JSONSchemaProps
	if json.Unmarshal(text, &written) != nil ||
		crdv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&written, &field, nil) != nil {
		return unknown
	}
	context := crdvalidation.RootCELContext(&field)
	if !isRoot {
		context = crdvalidation.RootCELContext(&apiextensions.JSONSchemaProps{}).ChildItemsContext(&field)
	}
	info, err := context.TypeInfo()
	if err != nil || info == nil {
		return unknown
	}
	env := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	results, err := cel.Compile(info.Schema, info.DeclType, celconfig.PerCallLimit, env, cel.NewExpressionsEnvLoader())
	if err != nil {
		return unknown
	}
	for _, r := range results {
		if r.Error != nil || r.MessageExpressionError != nil {
			return unknown
		}
		costs = append(costs, ruleCost{
			once:      float64(r.MaxCost),
			message:   float64(r.MessageExpressionMaxCost),
			mostTimes: float64(r.MaxCardinality),
		})
	}
	return costs
}
