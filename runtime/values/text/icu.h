#pragma once

#include "runtime/values/text/culture.h"

#include <memory>

struct UCollator;

/// Everything that we ask of ICU, adjusted to what .NET gives on Windows, where Power Query runs.
namespace millrace::text {

/// Empty for a name that is no culture.
std::optional<Culture> cultureFromIcu(const QString& name);

m::CivilDate civilInCalendar(m::Date date, const std::string& calendar);
std::optional<m::Date> dateInCalendar(m::CivilDate civil, const std::string& calendar);

/// Orders text as a culture's dictionaries do. Threads may share one.
class Collator {
public:
    Collator(const Culture& culture, bool ignoreCase);

    /// -1, 0 or 1.
    int compare(QString left, QString right) const;

private:
    std::shared_ptr<UCollator> collator_;
    std::vector<std::pair<QChar, QString>> ligatures_;
};

/// As in .NET, each character maps to one character, so "ß" has no capital and the length never changes.
QString toUpper(QString text, const Culture& culture);
QString toLower(QString text, const Culture& culture);

} // namespace millrace::text
