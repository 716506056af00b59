package repair

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// token is the digest of a word or a text. It has 20 bits, so that many texts share it, though a guess can be tested
// against it. It is 0 for no text.
type token uint32

func digest(text string) token {
	if text == "" {
		return 0
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text))
	return token(hash.Sum32()>>12) + 1
}

// split gives the words and numbers of a text, in lower case and without accents. It takes camelCase apart, and
// each ideograph is a word.
func split(text string) (words []string) {
	var word []rune
	var last rune
	end := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for _, r := range norm.NFKD.String(text) {
		switch {
		case unicode.Is(unicode.Mn, r):
			continue
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end()
		default:
			if unicode.IsDigit(r) != unicode.IsDigit(last) || (unicode.IsUpper(r) && unicode.IsLower(last)) || isIdeograph(r) || isIdeograph(last) {
				end()
			}
			word = append(word, unicode.ToLower(r))
		}
		last = r
	}
	end()
	return words
}

func isIdeograph(r rune) bool { return r >= 0x2e80 && unicode.Is(unicode.Han, r) }

func isNumber(word string) bool { return unicode.IsDigit([]rune(word)[0]) }

// stem makes one of "video" and "videos", and of "information" and "informational".
func stem(word string) string {
	letters := []rune(word)
	if isNumber(word) {
		return word
	}
	if len(letters) > 3 && letters[len(letters)-1] == 's' {
		letters = letters[:len(letters)-1]
	}
	return string(letters[:min(len(letters), 6)])
}

// spelling is a text as it stays through a change of case, spacing or punctuation: its letters, and its numbers.
func spelling(text string) (letters, numbers string) {
	words := split(text)
	digits := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !isNumber(word) })
	return strings.Join(slices.DeleteFunc(words, isNumber), ""), strings.Join(digits, " ")
}

// bag is a sorted set of tokens.
type bag []token

func sorted(tokens []token) bag {
	slices.Sort(tokens)
	return slices.DeleteFunc(slices.Compact(tokens), func(t token) bool { return t == 0 })
}

func bagOf(texts ...string) bag {
	var tokens []token
	for _, text := range texts {
		for _, word := range split(text) {
			tokens = append(tokens, digest(stem(word)))
		}
	}
	return sorted(tokens)
}

// wordsOf leaves out numbers, which are counts and amounts more often than names.
func wordsOf(text string) bag { return bagOf(slices.DeleteFunc(split(text), isNumber)...) }

// initialsOf gives "cc" for "Credit card", as markup may shorten it.
func initialsOf(name string) bag {
	words := split(name)
	if len(words) < 2 || len(words) > maxInitials || slices.ContainsFunc(words, isNumber) {
		return nil
	}
	var initials []rune
	for _, word := range words {
		initials = append(initials, []rune(word)[0])
	}
	return bag{digest(string(initials))}
}

const maxInitials = 4

// markupBag leaves out the names that a build has made up, which mix letters and digits.
func markupBag(texts ...string) bag {
	var kept []string
	for _, text := range texts {
		for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if words := split(name); len(words) < 3 || !slices.ContainsFunc(words, isNumber) {
				kept = append(kept, name)
			}
		}
	}
	return bagOf(kept...)
}

func union(bags ...bag) bag { return sorted(slices.Concat(bags...)) }

func (b bag) has(t token) bool {
	_, found := slices.BinarySearch(b, t)
	return found
}

func (b bag) shared(other bag) bag {
	return slices.DeleteFunc(slices.Clone(b), func(t token) bool { return !other.has(t) })
}

func (b bag) without(other bag) bag { return slices.DeleteFunc(slices.Clone(b), other.has) }

// stockTerms are words that markup everywhere is full of. On a small page they would pass for rare.
var stockTerms = sync.OnceValue(func() bag {
	return bagOf(`a b c i js is has ui el btn button link icon icons img image svg fa fas far glyphicon bi mdi material item nav
		text input field control form group wrap wrapper container inner outer box col row active default block inline
		flex www com html header main`)
})

// stockCount is how many elements a stock term is taken to be on.
const stockCount = 16

// rarity counts the elements that have each token. A word that twenty buttons share says little about one of them.
type rarity map[token]int

func (r rarity) count(b bag) {
	for _, t := range b {
		r[t]++
	}
}

// weighed is a bag with the weight of each token.
type weighed struct {
	tokens  bag
	weights []float64
	total   float64
}

func (r rarity) weigh(b bag) weighed {
	w := weighed{tokens: b, weights: make([]float64, len(b))}
	for i, t := range b {
		w.weights[i] = 1 / math.Sqrt(float64(max(r[t], 1)))
		w.total += w.weights[i]
	}
	return w
}

// common gives the sum and the greatest of the weights of the tokens that both have.
func (a weighed) common(b weighed) (sum, most float64) {
	for i, j := 0, 0; i < len(a.tokens) && j < len(b.tokens); {
		switch {
		case a.tokens[i] < b.tokens[j]:
			i++
		case a.tokens[i] > b.tokens[j]:
			j++
		default:
			sum, most = sum+a.weights[i], max(most, a.weights[i])
			i, j = i+1, j+1
		}
	}
	return sum, most
}

// overlap runs from 0, for nothing in common, to 1 for the same tokens.
func (a weighed) overlap(b weighed) float64 {
	if a.total == 0 || b.total == 0 {
		return 0
	}
	sum, _ := a.common(b)
	return sum / math.Sqrt(a.total*b.total)
}
