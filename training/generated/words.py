"""Text that has the shape of Chinese or English prose, and no meaning."""

import random

_NOUNS = (
    "system report contract supplier method result network sample budget policy service record "
    "committee analysis equipment procedure requirement customer project measurement agreement "
    "risk data cost model plan team rate site user value period quality account schedule revenue "
    "implementation responsibility temperature distribution application performance information"
)
_VERBS = (
    "describes|requires|shall provide|may include|has reduced|depends on|is compared with|shows|"
    "must not exceed|will replace|was approved by|supports|is based on|improves|refers to"
)
_ADJECTIVES = (
    "annual new general technical final public lower each main total relevant additional written "
    "independent previous local average financial experimental"
)
_LINKS = "of the|in the|for|and|with a|under the|to the|or|by the|from any|that the|as a"
_NAMES = "Europe|March|Annex B|ISO 9001|the Board|Party A|API|Northern Region|the Company|PDF|I"
_HAN_NOUNS = (
    "系统 报告 合同 供应商 方法 结果 网络 样本 预算 政策 服务 记录 委员会 设备 程序 要求 客户 项目 "
    "风险 数据 成本 模型 计划 质量 收入 甲方 乙方 单位 部门 产品 技术 安全 标准 人员 资金 信息 "
    "管理制度 工作方案 主管机关 有关规定 基本情况 实施细则"
)
_HAN_VERBS = "应当提供 负责 包括 不得超过 符合 加强 建立 按照 完成 影响 提高 采用 组织 审核 属于"
_HAN_LINKS = "的 的 和 及 与 中的 或者 等 对 、 、"
_HAN_NUMBERS = "一二三四五六七八九十"


def han_number(number: int) -> str:
    tens, ones = divmod(number, 10)
    head = (_HAN_NUMBERS[(tens - 1) % 9] * (tens > 1) + "十") * (tens > 0)
    return head + (_HAN_NUMBERS[ones - 1] if ones else "")


class Writer:
    """Makes up phrases, sentences and paragraphs in one language."""

    def __init__(self, chance: random.Random, chinese: bool) -> None:
        self.chance = chance
        self.chinese = chinese
        self.space = "" if chinese else " "
        self.stop, self.comma, self.colon, self.semicolon = "。，：；" if chinese else ".,:;"
        self._nouns = (_HAN_NOUNS if chinese else _NOUNS).split()
        self._verbs = _HAN_VERBS.split() if chinese else _VERBS.split("|")
        self._links = _HAN_LINKS.split() if chinese else _LINKS.split("|")
        self._adjectives = self._nouns if chinese else _ADJECTIVES.split()
        self._title_case = chance.random() < 0.6

    def number(self) -> str:
        value = self.chance.lognormvariate(4, 2.5)
        forms = (f"{value:,.0f}", f"{value:.2f}", f"{value % 100:.1f}%", f"{2000 + value % 30:.0f}")
        return self.chance.choice(forms)

    def phrase(self, nouns: int = 1) -> str:
        pick, words = self.chance.choice, []
        for index in range(nouns):
            words += [pick(self._links)] if index else []
            words += [pick(self._adjectives)] if self.chance.random() < 0.5 else []
            words.append(pick(self._nouns))
        return self.space.join(words)

    def name(self, nouns: int = 1) -> str:
        """A phrase as a heading or a cell has it."""
        text = self.phrase(nouns)
        if self._title_case:
            text = " ".join(x.capitalize() if len(x) > 3 else x for x in text.split())
        return text[0].upper() + text[1:]

    def caption_label(self, table: bool) -> str:
        number = self.chance.randint(1, 12)
        if self.chinese:
            return ("表" if table else "图") + self.chance.choice((f"{number}", f" 2-{number}"))
        return f"{'Table' if table else self.chance.choice(('Figure', 'Fig.'))} {number}"

    def clause(self) -> str:
        chance = self.chance
        words = [self.phrase(chance.randint(1, 2)), chance.choice(self._verbs)]
        words.append(self.phrase(chance.randint(1, 2)))
        if chance.random() < 0.35:
            words.insert(chance.choice((1, 2, 3)), self._oddity())
        return self.space.join(words)

    def _oddity(self) -> str:
        """What may look like the start of something else, when a line happens to start with it."""
        chance, number = self.chance, self.chance.randint(1, 9)
        label = self.caption_label(chance.random() < 0.5)
        if self.chinese:
            forms = [f"（{self.phrase()}）", f"《{self.phrase(2)}》", f"“{self.phrase()}”"]
            forms += [f"第{han_number(number)}条", f"（{number}）", "GB/T 1234", f"如{label}所示"]
        else:
            forms = [f"({self.phrase()})", f"[{number}]", f"({number})", "e.g.", "–", label]
            forms += [
                self.name(2),
                self.name(4),
                f"Section {number}.2",
                *chance.sample(_NAMES.split("|"), 4),
            ]
        return chance.choice([*forms, self.number(), self.number()])

    def sentence(self, end: str | None = None) -> str:
        count = self.chance.choice((1, 2, 2, 3, 4) if self.chinese else (1, 1, 2))
        text = (self.comma + self.space).join(self.clause() for _ in range(count))
        return text[0].upper() + text[1:] + (self.stop if end is None else end)

    def paragraph(self, most: int = 5, end: str | None = None) -> str:
        sentences = [self.sentence() for _ in range(self.chance.randrange(most))]
        return self.space.join([*sentences, self.sentence(end)])

    def reference(self) -> str:
        chance = self.chance
        authors = ", ".join(
            f"{chance.choice(_NOUNS.split()).title()}, {chance.choice('ABCJKMS')}."
            for _ in range(chance.randint(1, 5))
        )
        year, page = chance.randint(1980, 2024), chance.randint(1, 900)
        title = self.name(chance.randint(2, 4))
        return f"{authors} ({year}). {title}. {self.name(2)}, {page % 40}:{page}-{page + 9}."

    def date(self) -> str:
        year, day = self.chance.randint(2001, 2025), self.chance.randint(1, 28)
        return f"{year}年{day % 12 + 1}月{day}日" if self.chinese else f"March {day}, {year}"
