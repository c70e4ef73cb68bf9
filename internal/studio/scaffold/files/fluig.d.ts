// What Fluig gives to server scripts. fluig init wrote this file, and you may edit it.

/** A java.lang.String. It is an object: compare it with ==, never with ===. An empty one is truthy. */
interface JavaString {
	length(): number;
	isEmpty(): boolean;
	equals(other: Text): boolean;
	equalsIgnoreCase(other: Text): boolean;
	contains(part: Text): boolean;
	startsWith(part: Text): boolean;
	indexOf(part: Text): number;
	trim(): JavaString;
	toUpperCase(): JavaString;
	toLowerCase(): JavaString;
	substring(from: number, to?: number): JavaString;
	replace(old: Text, now: Text): JavaString;
	split(regex: Text): JavaString[];
}
type Text = string | JavaString;
interface JavaList<T> { size(): number; get(index: number): T; add(item: T): boolean; contains(item: T): boolean; isEmpty(): boolean; clear(): void; toArray(): T[] }
interface JavaMap<V> { get(key: Text): V | null; put(key: Text, value: V | string): V | null; containsKey(key: Text): boolean; keySet(): JavaList<JavaString>; size(): number }
interface Attachment { getDocumentId(): number; getVersion(): number; getDocumentDescription(): JavaString; getDocumentType(): JavaString; setParentDocumentId(id: number): void }

declare function getValue(key: "WKUser" | "WKDef" | "WKFormId" | "WKCompletTask" | "WKReplacement" | "WKUserComment" | "WKUserLocale" | "WKIdentityCompany"): JavaString;
declare function getValue(key: "WKNumState" | "WKNextState" | "WKCurrentState" | "WKNumProces" | "WKCompany" | "WKVersDef" | "WKCardId" | "WKActualThread" | "WKCurrentMovto"): Number;
declare function getValue(key: "WKManagerMode" | "WKIsTransfer" | "WKMobile" | "WKIsService" | "takeTask"): boolean;

declare const hAPI: {
	getCardValue(name: Text): JavaString | null;
	setCardValue(name: Text, value: Text | number): void;
	getCardData(request: Number): JavaMap<JavaString>;
	getChildrenIndexes(table: Text): number[];
	getChildrenFromTable(table: Text): JavaMap<JavaString>;
	addCardChild(table: Text, cells: JavaMap<Text>): void;
	removeCardChild(table: Text, row: number): void;
	listAttachments(): JavaList<Attachment>;
	attachDocument(documentId: number): void;
	publishWorkflowAttachment(attachment: Attachment): void;
	setTaskComments(user: Text, request: Number, thread: number, text: Text): void;
	setDueDate(request: Number, thread: number, user: Text, day: Date, secondsAfterMidnight: number): void;
	calculateDeadLineHours(day: Date, seconds: number, hours: number, calendar: Text): [Date, number];
	calculateDeadLineTime(day: Date, seconds: number, minutes: number, calendar: Text): [Date, number];
	startProcess(process: Text, target: number, users: JavaList<Text>, comment: Text, complete: boolean, fields: JavaMap<Text>, asManager: boolean): JavaMap<JavaString>;
	setAutomaticDecision(state: number, users: JavaList<Text>, comment: Text): void;
	transferTask(users: JavaList<Text>, comment: Text, thread?: number): void;
	createAdHocTasks(request: Number, state: number, subject: Text, detail: Text, tasks: { name: Text; responsible: Text; dueDate: Text }[]): void;
	getAdvancedProperty(name: Text): JavaString | null;
	getActualThread(company: Number, request: Number, state: number): number;
	getActiveStates(): JavaList<Number>;
	getAvailableStatesDetail(company: Number, user: Text, process: Text, request: Number, thread: number): { sequence: number; stateName: JavaString }[];
	getParentInstance(request: Number): number;
	getChildrenInstances(request: Number): JavaList<Number>;
	getUserTaskLink(state: number): JavaString;
	setColleagueReplacement(user: Text): void;
};

/** The argument of a form event. Name it with a comment: @param {FormController} form */
interface FormController {
	getValue(name: Text): JavaString | null;
	setValue(name: Text, value: Text | number): void;
	getCardData(): JavaMap<JavaString>;
	getChildrenIndexes(table: Text): number[];
	getChildrenFromTable(table: Text): JavaMap<JavaString>;
	getFormMode(): JavaString;
	setEnabled(name: Text, on: boolean, protect?: boolean): void;
	getEnabled(name: Text): boolean;
	setVisible(name: Text, on: boolean): void;
	setVisibleById(id: Text, on: boolean): void;
	setShowDisabledFields(on: boolean): void;
	setHidePrintLink(on: boolean): void;
	setHideDeleteButton(on: boolean): void;
	setEnhancedSecurityHiddenInputs(on: boolean): void;
	getMobile(): boolean;
	getDocumentId(): number;
	getCompanyId(): number;
	getVersion(): number;
	getCardIndex(): number;
}

interface Dataset {
	rowsCount: number;
	getValue(row: number, column: Text | number): JavaString | null;
	getColumnsName(): JavaString[];
	getColumnsCount(): number;
	addColumn(name: Text): void;
	addRow(cells: unknown[]): void;
}
interface Constraint { fieldName: JavaString; initialValue: JavaString; finalValue: JavaString; constraintType: unknown; setLikeSearch(on: boolean): void }
declare const ConstraintType: { MUST: unknown; SHOULD: unknown; MUST_NOT: unknown };
declare const DatasetBuilder: { newDataset(): Dataset };
declare const DatasetFactory: {
	getDataset(id: Text, fields: Text[] | null, constraints: Constraint[] | null, order: Text[] | null): Dataset;
	createConstraint(field: Text, initial: unknown, final: unknown, type: unknown): Constraint;
};

declare const log: Record<"debug" | "info" | "warn" | "error" | "dir", (value: unknown) => void>;
declare const notifier: { notify(sender: Text, template: Text, params: JavaMap<Text>, to: JavaList<Text>, mimeType: Text): void };
declare const i18n: { translate(key: Text): JavaString };
declare const JSONUtil: { toJSON(value: unknown): JavaString };
declare const globalVars: JavaMap<Text>;
declare const fluigAPI: {
	getAuthorizeClientService(): { invoke(json: Text): { getResult(): JavaString | null; getHttpStatusResult(): number } };
	getUserService(): { getCurrent(): Record<"getCode" | "getLogin" | "getFullName" | "getEmail", () => JavaString> };
	getDocumentService(): { getDownloadURL(documentId: number): JavaString };
	getPageService(): { getServerURL(): JavaString };
};
// These give Java classes, and the classes that Fluig generates from a WSDL, which have no known shape.
declare const ServiceManager: { getService(id: Text): any; getServiceInstance(id: Text): any };
declare const java: any, javax: any, docAPI: any;
