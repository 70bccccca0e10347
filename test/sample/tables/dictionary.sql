/* The Application Dictionary, and the system's own bookkeeping. */

CALL loader.create_table(100, 'AD_Table', 'Table', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000), TableName varchar(60) NOT NULL,
	IsView char(1) NOT NULL DEFAULT 'N', AccessLevel char(1) NOT NULL, EntityType varchar(40) NOT NULL DEFAULT 'D',
	AD_Window_ID numeric(10), PO_Window_ID numeric(10), IsHighVolume char(1) NOT NULL DEFAULT 'N',
	IsChangeLog char(1) NOT NULL DEFAULT 'N', IsPartition char(1) NOT NULL DEFAULT 'N' $$);
CREATE UNIQUE INDEX ON AD_Table (upper(TableName));

CALL loader.create_table(101, 'AD_Column', 'Column', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000), Version numeric NOT NULL DEFAULT 1,
	EntityType varchar(40) NOT NULL DEFAULT 'D', ColumnName varchar(63) NOT NULL, AD_Table_ID numeric(10) NOT NULL,
	AD_Reference_ID numeric(10) NOT NULL, AD_Reference_Value_ID numeric(10), AD_Val_Rule_ID numeric(10),
	FieldLength numeric(10), DefaultValue varchar(2000),
	IsKey char(1) NOT NULL DEFAULT 'N', IsParent char(1) NOT NULL DEFAULT 'N',
	IsMandatory char(1) NOT NULL DEFAULT 'N', IsUpdateable char(1) NOT NULL DEFAULT 'Y',
	ReadOnlyLogic varchar(2000), MandatoryLogic varchar(2000),
	IsIdentifier char(1) NOT NULL DEFAULT 'N', SeqNo numeric(10), IsTranslated char(1) NOT NULL DEFAULT 'N',
	IsEncrypted char(1) NOT NULL DEFAULT 'N', IsSecure char(1) NOT NULL DEFAULT 'N',
	IsSelectionColumn char(1) NOT NULL DEFAULT 'N', ColumnSQL varchar(4000),
	AD_Process_ID numeric(10), AD_InfoWindow_ID numeric(10), AD_Element_ID numeric(10) $$);
CREATE UNIQUE INDEX ON AD_Column (AD_Table_ID, upper(ColumnName));

CALL loader.create_table(102, 'AD_Reference', 'Reference', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000), ValidationType char(1) NOT NULL $$);

CALL loader.create_table(104, 'AD_Ref_List', 'Reference List', '4', $$
	Value varchar(60) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255),
	AD_Reference_ID numeric(10) NOT NULL $$);
CREATE UNIQUE INDEX ON AD_Ref_List (AD_Reference_ID, Value);

CALL loader.create_table(103, 'AD_Ref_Table', 'Reference Table', '4', $$
	AD_Reference_ID numeric(10) NOT NULL, AD_Table_ID numeric(10) NOT NULL,
	AD_Key numeric(10) NOT NULL, AD_Display numeric(10) NOT NULL, IsValueDisplayed char(1) NOT NULL DEFAULT 'N',
	WhereClause varchar(2000), OrderByClause varchar(2000),
	IsDisplayIdentifier char(1) NOT NULL DEFAULT 'N', DisplaySQL varchar(4000) $$,
	primary_key => 'AD_Reference_ID');

CALL loader.create_table(108, 'AD_Val_Rule', 'Dynamic Validation', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Type char(1), Code varchar(4000) $$);

CALL loader.create_table(105, 'AD_Window', 'Window', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000), WindowType char(1),
	IsSOTrx char(1) NOT NULL DEFAULT 'Y', PredefinedContextVariables varchar(4000) $$);

CALL loader.create_table(106, 'AD_Tab', 'Tab', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000),
	AD_Table_ID numeric(10) NOT NULL, AD_Window_ID numeric(10) NOT NULL,
	SeqNo numeric(10) NOT NULL, TabLevel numeric(10) NOT NULL,
	IsInfoTab char(1) DEFAULT 'N', IsTranslationTab char(1) NOT NULL DEFAULT 'N',
	IsAdvancedTab char(1) NOT NULL DEFAULT 'N', IsReadOnly char(1) NOT NULL DEFAULT 'N',
	IsInsertRecord char(1) NOT NULL DEFAULT 'Y', AD_Column_ID numeric(10), Parent_Column_ID numeric(10),
	WhereClause varchar(2000), OrderByClause varchar(2000), DisplayLogic varchar(2000),
	MaxQueryRecords numeric(10) DEFAULT 0 $$);
CREATE INDEX ON AD_Tab (AD_Table_ID);
CREATE INDEX ON AD_Tab (AD_Window_ID);

CALL loader.create_table(107, 'AD_Field', 'Field', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000),
	AD_Tab_ID numeric(10) NOT NULL, AD_Column_ID numeric(10),
	IsDisplayed char(1) NOT NULL DEFAULT 'Y', DisplayLogic varchar(2000), IsReadOnly char(1) NOT NULL DEFAULT 'N',
	SeqNo numeric(10), SortNo numeric(10), IsEncrypted char(1) NOT NULL DEFAULT 'N', ObscureType char(3),
	AD_Reference_ID numeric(10), AD_Reference_Value_ID numeric(10), AD_Val_Rule_ID numeric(10),
	IsMandatory char(1), Included_Tab_ID numeric(10), IsAdvancedField char(1) DEFAULT 'N' $$);
CREATE UNIQUE INDEX ON AD_Field (AD_Tab_ID, AD_Column_ID);

CALL loader.create_table(284, 'AD_Process', 'Process', '4', $$
	Value varchar(40) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000),
	AccessLevel char(1) NOT NULL, IsReport char(1) NOT NULL DEFAULT 'Y', AD_ReportView_ID numeric(10),
	Classname varchar(255), ProcedureName varchar(60) $$);

CALL loader.create_table(285, 'AD_Process_Para', 'Process Parameter', '4', $$
	AD_Process_ID numeric(10) NOT NULL, SeqNo numeric(10) NOT NULL, Name varchar(60) NOT NULL, ColumnName varchar(63) NOT NULL,
	AD_Reference_ID numeric(10) NOT NULL, AD_Reference_Value_ID numeric(10), IsMandatory char(1) NOT NULL DEFAULT 'N',
	IsRange char(1) NOT NULL DEFAULT 'N', DefaultValue varchar(2000), DefaultValue2 varchar(2000),
	DisplayLogic varchar(2000), ReadOnlyLogic varchar(2000) $$);

CALL loader.create_table(361, 'AD_ReportView', 'Report View', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), AD_Table_ID numeric(10) NOT NULL,
	WhereClause varchar(2000), OrderByClause varchar(2000) $$);

CALL loader.create_table(200181, 'AD_ReportView_Column', 'Report View Column', '4', $$
	AD_ReportView_ID numeric(10) NOT NULL, AD_Column_ID numeric(10) NOT NULL $$,
	primary_key => 'AD_ReportView_ID, AD_Column_ID');

CALL loader.create_table(116, 'AD_Menu', 'Menu', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), AD_Window_ID numeric(10) $$);

CALL loader.create_table(276, 'AD_Element', 'System Element', '4', $$
	ColumnName varchar(63) NOT NULL, Name varchar(60) NOT NULL $$);

CALL loader.create_table(53284, 'AD_Chart', 'Chart', '6', $$
	Name varchar(60) NOT NULL, Description varchar(255), ChartType varchar(2) NOT NULL, ChartOrientation char(1),
	DomainLabel varchar(255), RangeLabel varchar(255), IsTimeSeries char(1) NOT NULL DEFAULT 'N', TimeUnit char(1),
	TimeScope numeric(10) $$);

CALL loader.create_table(53282, 'AD_ChartDatasource', 'Chart Data Source', '6', $$
	AD_Chart_ID numeric(10) NOT NULL, Name varchar(60) NOT NULL, ValueColumn varchar(2000) NOT NULL,
	CategoryColumn varchar(2000), DateColumn varchar(2000), SeriesColumn varchar(2000), FromClause varchar(2000) NOT NULL,
	WhereClause varchar(2000), TimeOffset numeric(10) $$);

CALL loader.create_table(531, 'AD_System', 'System', '4', $$ ReleaseNo varchar(10) $$);

DO $do$
DECLARE
	t record;
BEGIN
	FOR t IN VALUES (746, 'AD_Table'), (752, 'AD_Column'), (277, 'AD_Element'), (132, 'AD_Window'), (123, 'AD_Tab'),
					(127, 'AD_Field'), (120, 'AD_Menu'), (136, 'AD_Ref_List'), (287, 'AD_Process')
	LOOP
		CALL loader.create_table(t.column1, t.column2 || '_Trl', substr(t.column2, 4) || ' Translation', '4', t.column2 || $$_ID numeric(10) NOT NULL,
			AD_Language varchar(6) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255), Help varchar(2000),
			IsTranslated char(1) NOT NULL DEFAULT 'Y' $$,
			primary_key => t.column2 || '_ID, AD_Language');
	END LOOP;
END $do$;

CALL loader.create_table(895, 'AD_InfoWindow', 'Info Window', '4', $$
	Name varchar(60) NOT NULL, Description varchar(255), AD_Table_ID numeric(10) NOT NULL,
	FromClause varchar(2000) NOT NULL, WhereClause varchar(2000), IsValid char(1) NOT NULL DEFAULT 'Y',
	OtherClause varchar(2000) $$);

/* A tenant's changes to windows and reports, for some org, role, user or language. */
CALL loader.create_table(467, 'AD_UserDef_Win', 'Window Customization', '6', $$
	AD_Window_ID numeric(10) NOT NULL, AD_Role_ID numeric(10), AD_User_ID numeric(10), AD_Language varchar(6),
	Name varchar(60), Description varchar(255), Help varchar(2000) $$);

CALL loader.create_table(466, 'AD_UserDef_Tab', 'Tab Customization', '6', $$
	AD_UserDef_Win_ID numeric(10) NOT NULL, AD_Tab_ID numeric(10) NOT NULL, Name varchar(60), IsReadOnly char(1),
	DisplayLogic varchar(2000), ReadOnlyLogic varchar(2000), WhereClause varchar(2000), OrderByClause varchar(2000) $$);

CALL loader.create_table(464, 'AD_UserDef_Field', 'Field Customization', '6', $$
	AD_UserDef_Tab_ID numeric(10) NOT NULL, AD_Field_ID numeric(10) NOT NULL, Name varchar(60),
	IsDisplayed char(1), IsReadOnly char(1), IsMandatory char(1), DisplayLogic varchar(2000), ReadOnlyLogic varchar(2000),
	SeqNo numeric(10), SortNo numeric(10), AD_Reference_ID numeric(10), AD_Reference_Value_ID numeric(10) $$);

CALL loader.create_table(200235, 'AD_UserDef_Proc', 'Process Customization', '6', $$
	AD_Process_ID numeric(10) NOT NULL, AD_Role_ID numeric(10), AD_User_ID numeric(10), AD_Language varchar(6),
	Name varchar(60) $$);

CALL loader.create_table(200236, 'AD_UserDef_Proc_Parameter', 'Parameter Customization', '6', $$
	AD_UserDef_Proc_ID numeric(10) NOT NULL, AD_Process_Para_ID numeric(10) NOT NULL, Name varchar(60),
	IsDisplayed char(1), IsMandatory char(1), DisplayLogic varchar(2000), ReadOnlyLogic varchar(2000),
	DefaultValue varchar(2000), DefaultValue2 varchar(2000) $$);

CALL loader.create_table(111, 'AD_Language', 'Language', '4', $$
	AD_Language varchar(6) NOT NULL, Name varchar(60) NOT NULL, LanguageISO char(2), CountryCode char(2),
	IsBaseLanguage char(1) NOT NULL DEFAULT 'N', IsSystemLanguage char(1) NOT NULL DEFAULT 'N',
	AD_Language_ID numeric(10) NOT NULL $$,
	primary_key => 'AD_Language');

CALL loader.create_table(50009, 'AD_SysConfig', 'System Configurator', '7', $$
	Name varchar(50) NOT NULL, Value varchar(4000) NOT NULL, Description varchar(255),
	ConfigurationLevel char(1) DEFAULT 'S' $$);
CREATE UNIQUE INDEX ON AD_SysConfig (AD_Client_ID, AD_Org_ID, Name);

CALL loader.create_table(115, 'AD_Sequence', 'Sequence', '6', $$
	Name varchar(60) NOT NULL, Description varchar(255), IsAutoSequence char(1) NOT NULL DEFAULT 'Y',
	IncrementNo numeric(10) NOT NULL, StartNo numeric(10) NOT NULL,
	CurrentNext numeric(10) NOT NULL, CurrentNextSys numeric(10) NOT NULL, IsTableID char(1) DEFAULT 'N' $$);
CREATE UNIQUE INDEX ON AD_Sequence (AD_Client_ID, Name);
CREATE INDEX ON AD_Sequence (upper(Name), AD_Client_ID);

CALL loader.create_table(580, 'AD_ChangeLog', 'Change Log', '6', $$
	AD_ChangeLog_ID numeric(10) NOT NULL, AD_Session_ID numeric(10) NOT NULL,
	AD_Table_ID numeric(10) NOT NULL, AD_Column_ID numeric(10) NOT NULL, Record_ID numeric(10),
	OldValue varchar(4000), NewValue varchar(4000), EventChangeLog char(1) $$,
	primary_key => 'AD_Session_ID, AD_Column_ID, AD_ChangeLog_ID');
CREATE INDEX ON AD_ChangeLog (AD_Table_ID, Record_ID);

CALL loader.create_table(461, 'AD_Image', 'Image', '6', $$
	Name varchar(60) NOT NULL, BinaryData bytea $$);

CALL loader.create_table(200217, 'AD_PostIt', 'Post-it', '6', $$
	AD_Table_ID numeric(10) NOT NULL, Record_ID numeric(10), Text varchar(2000) $$);

CALL loader.create_table(389, 'AD_Note', 'Notice', '7', $$
	AD_User_ID numeric(10), TextMsg varchar(2000) $$);

/* No tenant column, so nothing tells whose rows these are. */
CALL loader.create_relation(578, 'AD_PInstance_Log', 'Process Log', '6', $$
	CREATE TABLE AD_PInstance_Log (
		AD_PInstance_ID numeric(10) NOT NULL, Log_ID numeric(10) NOT NULL, P_Date timestamp, P_Msg varchar(4000),
		AD_PInstance_Log_UU uuid, PRIMARY KEY (AD_PInstance_ID, Log_ID)) $$);

/* Oracle's one-row table. It is not in the dictionary. */
CREATE VIEW dual AS SELECT 'X'::varchar AS dummy;
