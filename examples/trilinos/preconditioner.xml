<ParameterList>
  <Parameter name="Linear Solver Type" type="string" value="Belos"/>
  <Parameter name="Preconditioner Type" type="string" value="breccia"/>
  <ParameterList name="Preconditioner Types">
    <ParameterList name="breccia">
      <Parameter name="precond" type="string" value="cpr"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
