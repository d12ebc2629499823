#pragma once

#include "runtime/values/error.h"

#include <functional>

namespace millrace::m {

/// Lets a step that makes a web request for each item have several under way, although one thread evaluates it. When
/// an item is about to wait for its answer, the next ones are evaluated just as far as their own requests, which are
/// sent in the background. Their turn then finds the answers among the run's downloads.
class Lookahead {
public:
    /// Ends the evaluation of an item that is being looked at ahead of its turn.
    struct Stop : std::exception {};

    /// While it lives, this thread evaluates that item in its turn.
    class Scope {
    public:
        Scope(Lookahead& items, size_t position);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        friend Lookahead;

        Lookahead& items_;
        size_t position_;
        Scope* outer_;
    };

    /// What `evaluate` gives for a position is not kept.
    Lookahead(size_t count, std::function<void(size_t)> evaluate) : count_(count), evaluate_(std::move(evaluate)) {}

    /// Whether the current evaluation may send several requests at once.
    static bool isAllowed();

    /// Whether this thread is ahead of an item's turn. What would wait, or change anything, then throws Stop.
    static bool isAhead();

    /// For a request that is about to be waited for.
    static void sendNext();

    /// How many requests this thread has waited for outside any item's turn.
    static size_t requestsMade();

private:
    size_t count_;
    std::function<void(size_t)> evaluate_;
    size_t next_ = 0; ///< The first that has not been looked at.
};

/// Reads a stream in blocks, so that each item has some to look ahead to. An error keeps its place among them.
template <typename Item>
class LookaheadCursor {
public:
    struct Entry {
        Item item;
        std::shared_ptr<Lookahead> block;
        size_t position = 0;
    };

    LookaheadCursor(std::function<bool(Item&)> read, std::function<void(const Item&)> evaluate)
        : read_(std::move(read)), evaluate_(std::move(evaluate)) {}

    /// Empty at the end.
    std::optional<Entry> next() {
        if (position_ == items_->size() && read_) {
            readBlock();
        }
        if (position_ < items_->size()) {
            const size_t position = position_++;
            return Entry{(*items_)[position], block_, position};
        }
        if (error_) {
            throw Error(*error_);
        }
        return std::nullopt;
    }

private:
    void readBlock() {
        constexpr size_t blockSize = 256;
        std::vector<Item> items;
        // An input that makes requests of its own, such as for pages, is not read further than the next one.
        const size_t requestsBefore = Lookahead::requestsMade();
        try {
            while (read_ && items.size() < blockSize && Lookahead::requestsMade() == requestsBefore) {
                if (Item item; read_(item)) {
                    items.push_back(item);
                } else {
                    read_ = nullptr;
                }
            }
        } catch (const Error& error) {
            error_ = error;
            read_ = nullptr;
        }
        position_ = 0;
        items_ = std::make_shared<const std::vector<Item>>(std::move(items));
        block_ = std::make_shared<Lookahead>(
            items_->size(), [all = items_, evaluate = evaluate_](size_t position) { evaluate((*all)[position]); });
    }

    std::function<bool(Item&)> read_;
    std::function<void(const Item&)> evaluate_;
    std::shared_ptr<const std::vector<Item>> items_ = std::make_shared<const std::vector<Item>>();
    std::shared_ptr<Lookahead> block_;
    size_t position_ = 0;
    std::optional<Error> error_;
};

} // namespace millrace::m
