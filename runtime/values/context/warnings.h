#pragma once

#include "runtime/values/context/observer.h"

#include <QStringList>

#include <mutex>

namespace millrace::m {

/// Keeps the different warnings of an evaluation that no run records, such as a preview.
class Warnings final : public Observer {
public:
    void warns(const QString& text) override {
        constexpr qsizetype most = 20;
        if (const std::scoped_lock lock(mutex_); texts_.size() < most && !texts_.contains(text)) {
            texts_ << text;
        }
    }

    QStringList texts() const {
        const std::scoped_lock lock(mutex_);
        return texts_;
    }

private:
    mutable std::mutex mutex_;
    QStringList texts_;
};

} // namespace millrace::m
