// What the parts of a ticket are called in languages other than English. Names are separated by commas.

export interface Vocabulary {
  /** The three ranks of a criteria section. */
  criteria: string;
  done: string;
  expected: string;
  questions: string;
  /** Parts that hold no criteria. */
  asides: string;
  /** What says that a part is empty. */
  none: string;
}

export const LANGUAGES: Record<string, Vocabulary> = {
  chinese: {
    criteria: "验收标准, 验收条件, 验收准则, 验收场景, 接受标准, 驗收標準, 驗收條件, 驗收準則, 驗收場景, 驗收情境",
    done: "完成标准, 完成定义, 成功标准, 完成標準, 完成定義, 成功標準",
    expected: "预期行为, 预期结果, 期望行为, 期望结果, 預期行為, 預期結果",
    questions: "待解决问题, 待确认问题, 开放问题, 待解決問題, 待確認問題",
    asides: "备注, 背景, 假设, 范围之外, 复现步骤, 備註, 假設",
    none: "无, 無, 暂无",
  },
  dutch: {
    criteria: "Acceptatiecriteria, Acceptatie criteria",
    done: "Klaar wanneer, Definitie van klaar",
    expected: "Verwacht gedrag, Verwacht resultaat",
    questions: "Open vragen, Openstaande vragen",
    asides: "Buiten scope, Aannames, Opmerkingen, Notities, Achtergrond",
    none: "Geen",
  },
  french: {
    criteria:
      "Critères d'acceptation, Critère d'acceptation, Critères d'acceptance, Critères de recette, Scénarios d'acceptation",
    done: "Définition de terminé, Définition de fini, Critères de succès, Critères de réussite",
    expected: "Comportement attendu, Résultat attendu, Résultats attendus",
    questions: "Questions ouvertes, Questions en suspens",
    asides: "Hors périmètre, Hors scope, Hypothèses, Remarques, Contexte, Notes techniques",
    none: "Aucune, Aucun, Néant",
  },
  german: {
    criteria: "Akzeptanzkriterien, Abnahmekriterien, Akzeptanzkriterium, Akzeptanzszenarien",
    done: "Fertig wenn, Erfolgskriterien",
    expected: "Erwartetes Verhalten, Erwartetes Ergebnis",
    questions: "Offene Fragen, Offene Punkte",
    asides: "Nicht im Umfang, Abgrenzung, Annahmen, Anmerkungen, Hinweise, Hintergrund, Kontext",
    none: "Keine",
  },
  italian: {
    criteria: "Criteri di accettazione, Criteri d'accettazione, Scenari di accettazione",
    done: "Definizione di fatto, Criteri di successo",
    expected: "Comportamento atteso, Risultato atteso",
    questions: "Domande aperte, Questioni aperte",
    asides: "Fuori ambito, Assunzioni, Contesto",
    none: "Nessuna, Nessuno",
  },
  japanese: {
    criteria: "受け入れ基準, 受け入れ条件, 受入基準, 受入条件, 受入れ基準, 受け入れシナリオ",
    done: "完了条件, 完了の定義, 成功基準",
    expected: "期待する動作, 期待される動作, 期待する結果, 期待される結果",
    questions: "未解決の質問, 未決事項, 未解決事項",
    asides: "備考, 補足, 前提, 対象外, スコープ外, 再現手順",
    none: "なし, 特になし",
  },
  korean: {
    criteria: "인수 조건, 인수 기준, 수용 기준, 수락 기준, 승인 기준",
    done: "완료 조건, 완료 기준, 성공 기준",
    expected: "기대 동작, 예상 동작, 기대 결과, 예상 결과",
    questions: "미해결 질문, 미결 사항",
    asides: "참고, 비고, 배경, 범위 외",
    none: "없음",
  },
  polish: {
    criteria: "Kryteria akceptacji, Kryteria akceptacyjne",
    done: "Definicja ukończenia",
    expected: "Oczekiwane zachowanie, Oczekiwany rezultat",
    questions: "Otwarte pytania",
    asides: "Poza zakresem, Założenia, Uwagi",
    none: "Brak",
  },
  portuguese: {
    criteria: "Critérios de aceitação, Critérios de aceite, Critério de aceite, Cenários de aceitação",
    done: "Definição de pronto, Critérios de sucesso",
    expected: "Comportamento esperado, Resultado esperado",
    questions: "Questões em aberto, Perguntas em aberto",
    asides: "Fora do escopo, Fora de escopo, Premissas, Observações",
    none: "Nenhuma, Nenhum",
  },
  russian: {
    criteria: "Критерии приёмки, Критерии приемки, Критерии принятия",
    done: "Критерии готовности, Критерии успеха",
    expected: "Ожидаемое поведение, Ожидаемый результат",
    questions: "Открытые вопросы",
    asides: "Примечания, Допущения, Контекст, Вне рамок",
    none: "Нет",
  },
  spanish: {
    criteria: "Criterios de aceptación, Criterio de aceptación, Escenarios de aceptación",
    done: "Definición de hecho, Definición de terminado, Criterios de éxito",
    expected: "Comportamiento esperado, Resultado esperado",
    questions: "Preguntas abiertas, Preguntas pendientes",
    asides: "Fuera de alcance, Fuera del alcance, Supuestos, Notas, Contexto",
    none: "Ninguna, Ninguno",
  },
  turkish: {
    criteria: "Kabul kriterleri, Kabul ölçütleri",
    done: "Tamamlanma kriterleri",
    expected: "Beklenen davranış, Beklenen sonuç",
    questions: "Açık sorular",
    asides: "Kapsam dışı, Varsayımlar, Notlar",
    none: "Yok",
  },
};

/** People leave accents and spaces out, and type an apostrophe in several ways. */
const lettersOf = (text: string): string => text.normalize("NFD").toLowerCase().replace(/\P{L}/gu, "");

const known = new Map<string, keyof Vocabulary>();
for (const vocabulary of Object.values(LANGUAGES))
  for (const part of Object.keys(vocabulary) as (keyof Vocabulary)[])
    for (const name of vocabulary[part].split(",")) known.set(lettersOf(name), part);

export const partCalled = (name: string): keyof Vocabulary | undefined => known.get(lettersOf(name));
