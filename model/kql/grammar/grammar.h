#pragma once

#include "model/kql/lexer.h"

namespace millrace::kql {

/// A recursive descent over the tokens of one query. Its rules are in the files of this folder.
class Grammar {
public:
    explicit Grammar(const QString& text);

    // statements.cpp
    Query query();
    std::vector<Declared> signature();

private:
    static constexpr int maxDepth = 500;

    // cursor.cpp
    const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
    const Token& take();
    bool accept(QStringView spelling);
    void expect(QStringView spelling);
    [[noreturn]] void fail(const QString& wanted) const;
    bool touchesNext() const { return peek().end == peek(1).begin; }
    bool endsStep() const;
    size_t nameLength(size_t ahead = 0) const;
    QString name();
    QString string();

    /// Words that a symbol joins with no space, such as `project-away`.
    QString joinedWords(QStringView joint);
    static ExpressionPtr make(Expression::Node node, qsizetype at);

    template <typename Read>
    auto separated(Read read) {
        std::vector<decltype(read())> items;
        do {
            items.push_back(read());
        } while (accept(u","));
        return items;
    }

    /// Counts the rules that are open, so that deep nesting ends in an error.
    struct NestingGuard {
        explicit NestingGuard(Grammar& grammar);
        NestingGuard(const NestingGuard&) = delete;
        NestingGuard& operator=(const NestingGuard&) = delete;
        ~NestingGuard() { --open; }

        int& open;
    };

    // statements.cpp
    Block block();
    bool startsLambda() const;
    ExpressionPtr lambda();
    std::vector<Declared> declarations();

    // expressions.cpp
    ExpressionPtr expression(int level = 0);
    std::vector<ExpressionPtr> rightSide(const QString& op, int level);
    ExpressionPtr unary();
    ExpressionPtr primary();
    std::vector<ExpressionPtr> arguments();
    QString json();

    // operators.cpp
    ExpressionPtr pipeline();
    ExpressionPtr source();
    ExpressionPtr steps(ExpressionPtr input);
    void fill(Operator& step);
    void options(Operator& step, const QStringList& keys);
    void chartOptions(Operator& step);
    Item item();
    Item orderedItem();
    ExpressionPtr pattern();

    // commands.cpp
    ExpressionPtr command();

    std::vector<Token> tokens_;
    size_t at_ = 0;
    int open_ = 0;
};

} // namespace millrace::kql
