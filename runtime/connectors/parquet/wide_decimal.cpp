#include "runtime/connectors/parquet/wide_decimal.h"

namespace millrace::parquet {

QString decimalText(std::string_view bytes, int scale) {
    const bool negative = !bytes.empty() && quint8(bytes[0]) >= 0x80;
    std::vector<int> digits(scale + 1); // From the last.
    const auto multiplyAndAdd = [&](int factor, int carry) {
        for (int& digit : digits) {
            carry += digit * factor;
            digit = carry % 10;
            carry /= 10;
        }
        for (; carry > 0; carry /= 10) {
            digits.push_back(carry % 10);
        }
    };
    for (const char byte : bytes) {
        multiplyAndAdd(256, quint8(negative ? ~byte : byte));
    }
    multiplyAndAdd(1, negative ? 1 : 0);
    const int zeros = int(std::find_if(digits.begin(), digits.begin() + scale, std::identity()) - digits.begin());
    QString text = negative ? "-" : "";
    for (int i = int(digits.size()) - 1; i >= zeros; --i) {
        text += i == scale - 1 ? "." : "";
        text += QChar('0' + digits[i]);
    }
    return text;
}

std::optional<m::Number> decimalOf(std::string_view bytes, int scale) {
    constexpr int mostDigits = 38;
    const QString text = decimalText(bytes, scale);
    const auto places = int(text.section('.', 1).size());
    const auto size = m::shiftDigits(QString(text).remove('.').remove('-').toStdString(), 0);
    if (!size || places > mostDigits) {
        return std::nullopt;
    }
    return m::Number::decimal(text.startsWith('-') ? -*size : *size, places);
}

} // namespace millrace::parquet
