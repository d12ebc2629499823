#include "model/completion/surroundings.h"

#include "model/m/lexer.h"
#include "model/m/literals.h"

namespace millrace::completion {
namespace {

using syntax::Token;
using enum syntax::TokenKind;

/// Something that is open: a bracket, a `let`, or the body after an `in` or a `=>`.
struct Frame {
    syntax::TokenKind opener = End;
    int begin = 0;
    QString function;
    QStringList names;
    QString defining; ///< The variable whose value holds the offset.
    int commasBefore = 0;
};

class Walker {
public:
    Walker(QStringView text, int offset) : text_(text), offset_(offset) {}

    Surroundings walk(const std::vector<Token>& tokens) {
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            const Token previous = at > 0 ? tokens[at - 1] : Token();
            take(previous, tokens[at], at + 1 < tokens.size() ? tokens[at + 1] : Token());
            if (tokens[at].span.end <= offset_) {
                found_.awaitsName = isIn(Let) && (tokens[at].kind == Let || tokens[at].kind == Comma);
            }
        }
        while (!open_.empty()) {
            close(static_cast<int>(text_.size()));
        }
        return std::move(found_);
    }

private:
    bool isIn(syntax::TokenKind opener) const { return !open_.empty() && open_.back().opener == opener; }

    void take(const Token& previous, const Token& token, const Token& next) {
        switch (token.kind) {
        case LeftParenthesis:
            open_.push_back({token.kind, token.span.end, nameOf(text_, previous)});
            break;
        case LeftBrace:
        case LeftBracket:
        case Let:
            open_.push_back({token.kind, token.span.end});
            break;
        case Arrow:
            open_.push_back({.opener = Arrow, .begin = token.span.end, .names = lastParenthesized_});
            break;
        case In:
            closeBodies(token);
            if (isIn(Let)) {
                open_.back().opener = In;
                leaveVariable(token);
            }
            break;
        case Comma:
            closeBodies(token);
            leaveVariable(token);
            break;
        case RightParenthesis:
            return closeBracket(LeftParenthesis, token);
        case RightBrace:
            return closeBracket(LeftBrace, token);
        case RightBracket:
            return closeBracket(LeftBracket, token);
        default:
            return takeName(previous, token, next);
        }
    }

    void takeName(const Token& previous, const Token& token, const Token& next) {
        const bool variable = isIn(Let) && (previous.kind == Let || previous.kind == Comma) && next.kind == Equal;
        const bool parameter = isIn(LeftParenthesis) && previous.kind != As && nameOf(text_, previous) != "nullable" &&
                               (next.kind == Comma || next.kind == As || next.kind == RightParenthesis);
        if (const QString name = variable || parameter ? nameOf(text_, token) : QString(); !name.isEmpty()) {
            open_.back().names << name;
            if (variable && token.span.end <= offset_) {
                open_.back().defining = name;
            }
        }
    }

    void leaveVariable(const Token& separator) {
        if (!open_.empty() && separator.span.end <= offset_) {
            ++open_.back().commasBefore;
            open_.back().defining.clear();
        }
    }

    void closeBodies(const Token& token) {
        while (isIn(In) || isIn(Arrow)) {
            close(token.span.begin);
        }
    }

    /// Also closes whatever was left open inside it. A stray bracket closes nothing.
    void closeBracket(syntax::TokenKind opener, const Token& token) {
        bool pending = std::ranges::find(open_, opener, &Frame::opener) != open_.end();
        while (pending) {
            pending = !isIn(opener);
            lastParenthesized_ = open_.back().names;
            close(token.span.begin);
        }
    }

    void close(int end) {
        Frame frame = std::move(open_.back());
        open_.pop_back();
        if (offset_ < frame.begin || offset_ > end) {
            return;
        }
        if (frame.opener == Let || frame.opener == In) {
            frame.names.removeAll(frame.defining);
            found_.variables += frame.names;
        } else if (frame.opener == Arrow) {
            found_.parameters += frame.names;
        } else if (!frame.function.isEmpty()) {
            found_.calls.push_back({frame.function, frame.commasBefore});
        }
    }

    QStringView text_;
    int offset_;
    std::vector<Frame> open_;
    QStringList lastParenthesized_;
    Surroundings found_;
};

} // namespace

Surroundings surroundingsOf(QStringView text, const std::vector<Token>& tokens, int offset) {
    return Walker(text, offset).walk(tokens);
}

std::vector<Token> tokensWithoutComments(QStringView text) {
    std::vector<Token> tokens = syntax::tokenize(text);
    std::erase_if(tokens, [](const Token& token) { return token.kind == Comment; });
    return tokens;
}

QString nameOf(QStringView text, const Token& token) {
    const QStringView written = text.sliced(token.span.begin, token.span.length());
    if (token.kind == QuotedIdentifier && !token.unclosed) {
        return syntax::unquote(written).text;
    }
    return token.kind == Identifier || token.kind == Intrinsic ? written.toString() : QString();
}

} // namespace millrace::completion
