#include "runtime/values/whole_text.h"

#include "model/m/printer.h"
#include "runtime/values/error.h"

namespace millrace::m {

void checkWholeText(const Value& value) {
    constexpr qsizetype mostShown = 60;
    if (value.is(Kind::Text) && !value.text().isValidUtf16()) {
        throw dataFormatError("The text " + syntax::quoteText(value.text().left(mostShown)) +
                              " has half of a character that takes two positions in M, such as an emoji. It cannot "
                              "be stored. Cut the text before or after that character.");
    }
}

HalfSurrogatePair::HalfSurrogatePair()
    : Failure("A name or a text has half of a character that takes two positions in M, such as an emoji. It cannot be "
              "stored. Cut the text before or after that character.") {}

} // namespace millrace::m
